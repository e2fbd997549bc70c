/**
 * The components that an editor opens without. They are built into a second script and style, which
 * the page fetches when one is first shown. Export a component here, and use it as `deferred(NAME)`.
 */
import "./diagnosis/diagnosis.css";
import "./independence/panels.css";

export { Timeline } from "../../workspace/time/Timeline";
export { EarlierWorkList } from "../EarlierWork";
export { EquationPane } from "../equations/EquationPane";
export { Panel as Data } from "./data/Panel";
export { Policy } from "./decisions/Policy";
export { WorthKnowing } from "./decisions/WorthKnowing";
export { Causes } from "./diagnosis/Causes";
export { Conflict } from "./diagnosis/Conflict";
export { Elimination } from "./diagnosis/Elimination";
export { Explanation } from "./diagnosis/Explanation";
export { Influence } from "./diagnosis/Influence";
export { JunctionTree } from "./diagnosis/JunctionTree";
export { Sensitivity } from "./diagnosis/Sensitivity";
export { Blanket } from "./independence/Blanket";
export { Cliques } from "./independence/Cliques";
export { Equivalence } from "./independence/Equivalence";
export { Factorisation } from "./independence/Factorisation";
export { Independences } from "./independence/Independences";
export { Moral } from "./independence/Moral";
export { Trails } from "./independence/Trails";
