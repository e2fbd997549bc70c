// Written from Python by `python scripts/protocol.py`. Do not edit.
import type { Binary } from "../shared/host";
import type { NoArguments, Operation } from "../shared/protocol";

export interface UpkeepRequests {
  /** The script and the style of the panels that are loaded on demand. */
  panel_code: Operation<NoArguments, string[]>;
  refresh_preview: Operation<NoArguments, Refreshed>;
}

export interface WorkspaceQuestions extends UpkeepRequests {
  /** I(G) of a small graph, or the part of it that has `about` on one side. */
  all_statements: Operation<{ about?: string | null }, Excerpt<Statement>>;
  /** The trails that are open with no adjustment, and the minimal sets that block them all. */
  back_doors: Operation<{ cause: string; outcome: string }, BackDoors>;
  /** The best states of these variables, or with none named, of all that are not settled. */
  best_explanation: Operation<{ names: readonly string[]; patient?: boolean }, BestExplanation | Wait>;
  blanket: Operation<{ name: string }, BlanketReport>;
  case_columns: Operation<NoArguments, CaseColumns>;
  case_report: Operation<{ row: number }, CaseReport>;
  cliques: Operation<NoArguments, CliqueReport>;
  /** A minimal conflict, with any action that it needs listed among the findings. */
  conflict: Operation<NoArguments, ConflictReport>;
  /** The nodes as the text of a native file. Edges from other nodes go as if removed. */
  copy_nodes: Operation<{ names: readonly string[] }, string>;
  /** How the table was read, and how each node's numbers came about. */
  data_report: Operation<NoArguments, DataReport>;
  /** Mutual information given the findings that the verdict of `trails` is given. */
  dependence: Operation<{ first: readonly string[]; second: readonly string[]; insist?: boolean }, Information | Withheld>;
  /** Why this graph (the "first") and the present one are not I-equivalent, if they are not. */
  differences: Operation<{ nodes: readonly string[]; arcs: readonly (readonly string[])[]; links: readonly (readonly string[])[] }, Excerpt<Difference>>;
  earlier_file: Operation<{ entry: string }, Download>;
  earlier_work: Operation<{ count?: number }, WorkSummary[]>;
  /** The page asks for `more` again and again, so the kernel is free in between. */
  edge_confidence: Operation<{ more: boolean }, ConfidenceSoFar>;
  edge_strengths: Operation<NoArguments, EdgeStrengths>;
  /** `order` may be partial, and may hold variables that are asked about or observed. */
  elimination_step: Operation<{ names: readonly string[]; order: readonly string[]; step: number }, EliminationReport>;
  /** Points on one entry's curve. An end at which the evidence is impossible is left out. */
  entry_curve: Operation<{ name: string; state: string; variables: readonly string[]; states: readonly string[]; parameter?: readonly number[] | null; patient?: boolean }, CurvePoints | Wait>;
  equation: Operation<{ name: string }, WrittenEquation>;
  /** The arrows that can turn, each with whether it can turn alone, and the v-structures. */
  equivalence_class: Operation<NoArguments, EquivalenceReport>;
  /** Each node's corners in turn, for a small network. Those of a node set by do mean nothing. */
  every_basis: Operation<NoArguments, SentBasis | null>;
  export: Operation<{ format: string }, Download>;
  /** How edges that the model does not have should bend, to pass round the cards. */
  extra_bends: Operation<{ edges: readonly (readonly string[])[] }, [string, string, number][]>;
  formats: Operation<NoArguments, Formats>;
  /** The forms that a node's definition can take, each with its title. */
  forms: Operation<{ name: string }, Forms>;
  formula: Operation<NoArguments, SentFormula>;
  /** The observations that would tell most about a variable, and how many would tell anything. */
  gains: Operation<{ name: string; patient?: boolean }, GainReport | Wait>;
  /** The score, how the last change of the graph moved it, and the best edits to make next. */
  graph_score: Operation<NoArguments, GraphScore>;
  graph_tests: Operation<NoArguments, GraphCheckSoFar>;
  /** Whether observations could tell the effect. It depends on the graph and the roles alone. */
  identification: Operation<{ cause: string; outcome: string }, Identified>;
  impacts: Operation<{ name: string; state: string; patient?: boolean }, ImpactReport | Wait>;
  /** The first and last steps show one `clique`: left out, the root. */
  junction_step: Operation<{ order: readonly string[]; step: number; clique: number | null }, JunctionReport>;
  /** The id of the last edit that the work holds, for each page. */
  last_edits: Operation<NoArguments, Record<string, number>>;
  last_search: Operation<NoArguments, LastSearch | null>;
  local_statements: Operation<{ names: readonly string[] }, Excerpt<Statement>>;
  lost_statements: Operation<NoArguments, Excerpt<Statement>>;
  /** The edges that the moral graph adds, and for each an independence that it destroys. */
  marriages: Operation<NoArguments, Marriages>;
  /** What `set_form` would do to a node's table. */
  nearest_rule: Operation<{ name: string; form: string; off: Record<string, string> }, NearestRule>;
  /** The nodes within some edges of one, laid out afresh by themselves. */
  neighbourhood: Operation<{ name: string; depth: number }, Neighbourhood>;
  /** One corner for each state of a variable, in place of its own finding. */
  node_basis: Operation<{ name: string; dragging: boolean }, SentBasis | null>;
  /** The answers for any observed value of a number, or with `force` any that it is set to. */
  number_basis: Operation<{ name: string; force: boolean }, NumberBasis | null>;
  option_table: Operation<{ decision: string }, OptionTable>;
  /** Each decision's policy in the order of deciding, without what makes no difference. */
  policies: Operation<NoArguments, SentPolicy[]>;
  python_code: Operation<NoArguments, string>;
  /** The risk profile, with its totals gathered in equal ranges where they are many. */
  risk: Operation<NoArguments, SentRisk>;
  /** One corner for each end of the line along which a dragged cell moves its row. */
  row_basis: Operation<{ scope: readonly string[]; key: string; row: number; ends: readonly (readonly number[])[]; dragging: boolean }, SentBasis | null>;
  /** Each scenario with its findings in words. */
  scenario_findings: Operation<NoArguments, [string, string[]][]>;
  /** Each scenario's posterior for one variable, or null where it is impossible. */
  scenario_table: Operation<{ name: string }, ScenarioTable>;
  /** The potentials that a node could edit: its own, those it is in, and new ones on cliques. */
  scopes: Operation<{ name: string }, string[][]>;
  /** Asked before any score, since a new scorer takes seconds to fill the gaps in many rows. */
  scorer_ready: Operation<NoArguments, ScorerSoFar>;
  /** P(outcome = state) for each state of the cause, with null for what is impossible. */
  see_and_do: Operation<{ cause: string; outcome: string; state: string; patient?: boolean }, SeeAndDo | Wait>;
  sheet: Operation<{ scope: readonly string[] }, NodeSheet>;
  surprising_cases: Operation<NoArguments, SurprisesSoFar>;
  /** A variable on which no scenario has a finding: the suggested one, or the most moved. */
  telling_variable: Operation<{ suggested?: string | null }, string | null>;
  tornado: Operation<{ name: string; state: string; spread: number; relative: boolean; patient?: boolean }, TornadoReport | Wait>;
  trails: Operation<{ first: readonly string[]; second: readonly string[] }, TrailReport>;
  tree_points: Operation<NoArguments, TreePoint[]>;
  /** What `set_equation` would do, or why it would be refused. */
  try_equation: Operation<{ name: string; text: string; unit: string }, EquationPreview>;
  /** The answers under a likelihood, or with `shares` a distribution, which is not kept. */
  try_finding: Operation<{ name: string; values: readonly number[]; shares: boolean }, SentAnswers>;
  /** The answers under a number or a range, which is not kept. */
  try_number: Operation<{ name: string; low: number | null; high: number | null; force: boolean }, SentAnswers>;
  /** The answers with other numbers in one row of a table, which are not kept. */
  try_row: Operation<{ scope: readonly string[]; key: string; row: number; values: readonly number[] }, SentAnswers>;
  /** Cross-validated scores if any table was fitted, and otherwise those of the model as it is. */
  validation: Operation<{ target: string }, ValidationSoFar>;
  /** What each observation is worth before a decision, or before all that are left. */
  worths: Operation<{ before: string | null; patient?: boolean }, WorthReport | Wait>;
}

export interface WorkspaceEdits {
  /** Bring in columns that have no node, under their own names. */
  add_columns: Operation<{ columns: readonly string[] }, null>;
  /** `undirected` draws a link in a chain graph, and `<->` in a Bayesian network. */
  add_edge: Operation<{ first: string; second: string; undirected?: boolean }, null>;
  add_lagged_edge: Operation<{ first: string; second: string; lag: number }, null>;
  add_node: Operation<{ name: string; x: number; y: number; parent?: string | null; undirected?: boolean }, null>;
  add_state: Operation<{ name: string; state: string }, null>;
  /** Several states take the place of a new node's yes and no, while nothing uses those. */
  add_states: Operation<{ name: string; states: readonly string[] }, null>;
  apply_scenario: Operation<{ name: string }, null>;
  auto_layout: Operation<NoArguments, null>;
  /** Keep two nodes apart, whichever way an edge would point. One that is there goes. */
  ban_edge: Operation<{ first: string; second: string; on: boolean }, null>;
  /** Start a blank canvas as another kind of model, or turn any model into a Markov network. */
  change_kind: Operation<{ kind: string }, null>;
  collapse: Operation<{ names: readonly string[]; collapsed: boolean }, null>;
  continue_fitting: Operation<NoArguments, null>;
  delete: Operation<{ names: readonly string[]; edges: readonly (readonly string[])[] }, null>;
  delete_scenario: Operation<{ name: string }, null>;
  edit_table: Operation<{ scope: readonly string[]; key: string; rows: readonly number[]; values: readonly (readonly number[])[] }, null>;
  /** Take up a graph of the last search, made to obey the pins and bans that were set since. */
  go_back_in_search: Operation<{ moves: number }, null>;
  intervene: Operation<{ name: string; state: string }, null>;
  lift_tiers: Operation<NoArguments, null>;
  move: Operation<{ positions: Record<string, readonly number[]> }, null>;
  move_state: Operation<{ name: string; state: string; by: number }, null>;
  observe: Operation<{ name: string; state: string }, null>;
  /** Observe a state at each step from `first` to `last`, which is then shown. null retracts. */
  observe_steps: Operation<{ name: string; first: number; last: number; state: string | null }, null>;
  /** Link a table to the document. `filename` gives its format, and is never used as a path. */
  open_data: Operation<{ filename: string; data: ArrayBuffer }, null>;
  /** Open a network or a table. `filename` gives its format, and is never used as a path. */
  open_file: Operation<{ filename: string; data: ArrayBuffer }, null>;
  /** Take a table with a row for each step as the evidence. `time` may name a column of steps. */
  open_rows: Operation<{ filename: string; data: ArrayBuffer; time?: string; unit?: string | null }, null>;
  /** Add copied nodes with their top left corner at (x, y), numbering names that are taken. */
  paste: Operation<{ text: string; x: number; y: number }, null>;
  /** As `open_rows`, for cells copied from a spreadsheet, where an empty line is a row of gaps. */
  paste_rows: Operation<{ text: string; time?: string; unit?: string | null }, null>;
  pin_edge: Operation<{ first: string; second: string; on: boolean }, null>;
  refit_tables: Operation<{ names: readonly string[] }, null>;
  remove_state: Operation<{ name: string; state: string }, null>;
  rename_node: Operation<{ name: string; new: string }, null>;
  rename_state: Operation<{ name: string; state: string; new: string }, null>;
  /** Withdraw the findings and interventions on these cards, or on all at every step. */
  retract: Operation<{ names?: readonly string[] | null }, null>;
  reverse_edge: Operation<{ first: string; second: string }, null>;
  save_scenario: Operation<{ name: string }, null>;
  /** Search from the present graph. Cards that nobody has moved are laid out afresh. */
  search: Operation<NoArguments, null>;
  set_comment: Operation<{ name: string; text: string }, null>;
  /** Give a node a typed equation, with an arrow from each node that the text names. */
  set_equation: Operation<{ name: string; text: string; unit?: string }, null>;
  /** Give a node a definition of another form. */
  set_form: Operation<{ name: string; form: string; off?: Record<string, string> | null; nearest?: boolean; if_exact?: boolean }, null>;
  set_hidden: Operation<{ names: readonly string[] }, null>;
  /** Put nodes in time, with all that depend on them, or make them static. */
  set_in_time: Operation<{ names: readonly string[]; is_in_time: boolean }, null>;
  /** Give an arrow another lag. Its child keeps its usual table. */
  set_lag: Operation<{ first: string; second: string; lag: number; new: number }, null>;
  set_learning: Operation<{ score: string; method: string; prior: number; max_parents: number | null }, null>;
  /** Equal values say nothing, and a single non-zero value is an observation. */
  set_likelihood: Operation<{ name: string; values: readonly number[] }, null>;
  /** Make a node a chance node, a number, a decision or a utility. Its numbers and findings go. */
  set_node_kind: Operation<{ name: string; kind: string }, null>;
  /** Observe a range, or one number where its ends are equal. With `force`, set it by do. */
  set_number: Operation<{ name: string; low: number | null; high: number | null; force?: boolean }, null>;
  /** Change one setting of a node's definition, such as which state of a parent is off. */
  set_off: Operation<{ name: string; variable: string; state: string }, null>;
  /** Bring a variable to this distribution, by the likelihood that does so now. */
  set_probability: Operation<{ name: string; values: readonly number[] }, null>;
  set_roles: Operation<{ name: string; roles: readonly string[] }, null>;
  /** Only the template can be filtered, so that switches the unrolled graph off. */
  set_smoothed: Operation<{ smoothed: boolean }, null>;
  set_source: Operation<{ name: string | null }, null>;
  set_states: Operation<{ name: string; states: readonly string[]; renamed?: Record<string, string> | null }, null>;
  /** Show more steps or fewer. Findings past the last are retracted only if that is asked for. */
  set_steps: Operation<{ steps: number; retract?: boolean }, null>;
  set_unrolled: Operation<{ unrolled: boolean }, null>;
  /** Turn a chain graph's arrow into a line, or its line into an arrow from `first`. */
  switch_edge: Operation<{ first: string; second: string }, null>;
  approximate: Operation<{ method: string | null }, null>;
  dismiss_offer: Operation<NoArguments, null>;
  redo: Operation<NoArguments, null>;
  /** Keep the editor's work or the file's. The other is set aside in the recovery store. */
  resolve_conflict: Operation<{ keep_mine: boolean }, null>;
  restore: Operation<{ entry: string }, null>;
  show_case: Operation<{ row: number | null; target?: string | null }, null>;
  show_step: Operation<{ step: number }, null>;
  undo: Operation<NoArguments, null>;
  /** Replace the file's model with the one that the cell gave. */
  use_cell_model: Operation<NoArguments, null>;
}

export interface WorkspaceProtocol {
  channels: Required<WorkspaceChannels>;
  questions: WorkspaceQuestions;
  edits: WorkspaceEdits;
}

export interface RecoverableRequests extends UpkeepRequests {
  dismiss_offer: Operation<NoArguments, null>;
  /** Make again the edit that was last undone. */
  redo: Operation<NoArguments, null>;
  restore: Operation<{ entry: string }, null>;
  /** Take back the last edit, whether it came from the page or from Python. */
  undo: Operation<NoArguments, null>;
}

export interface RecoverableProtocol {
  channels: Required<RecoveryChannels>;
  questions: RecoverableRequests;
  edits: RecoverableRequests;
}

export interface EMRequests extends UpkeepRequests {
  /** Show a step, or the last one if EM converges before it. */
  go_to: Operation<{ iteration: number }, null>;
  /** Start again from random tables. */
  restart: Operation<{ seed?: number | null }, null>;
  /** Show another node's counts. */
  select: Operation<{ name: string }, null>;
  /** Go forward or back. */
  step: Operation<{ count?: number }, null>;
}

export interface EMProtocol {
  channels: Required<EMChannels>;
  questions: EMRequests;
  edits: EMRequests;
}

export interface EditorProtocol {
  channels: Required<EditorChannels>;
  questions: WorkspaceQuestions;
  edits: WorkspaceEdits;
}

export interface EvidencePanelProtocol {
  channels: Required<EvidenceChannels>;
  questions: WorkspaceQuestions;
  edits: WorkspaceEdits;
}

export interface GibbsRequests extends UpkeepRequests {
  /** Take `count` steps, or with `sweeps` that many sweeps, as far as one frame allows. */
  advance: Operation<{ count: number; sweeps: boolean }, null>;
  /** Start the new chain that a change of the model or the evidence calls for. */
  catch_up: Operation<NoArguments, null>;
  /** Go back to the start. The same seed gives the same run. */
  reset: Operation<NoArguments, null>;
  /** Observe the variable `name` in `state`, or with null retract its finding. */
  set_finding: Operation<{ name: string; state: string | null }, null>;
  configure: Operation<GibbsSettings, null>;
}

export interface GibbsProtocol {
  channels: Required<GibbsChannels>;
  questions: GibbsRequests;
  edits: GibbsRequests;
}

export interface IMapRequests extends UpkeepRequests {
  _adopt_minimal: Operation<NoArguments, null>;
  _clear: Operation<NoArguments, null>;
  _fit: Operation<NoArguments, null>;
  _move: Operation<{ name: string; place: number }, null>;
  _normalise: Operation<NoArguments, null>;
  _set_cells: Operation<{ key: string; rows: readonly number[]; values: readonly number[] }, null>;
  _toggle_edge: Operation<{ first: string; second: string; undirected: boolean }, null>;
  dismiss_offer: Operation<NoArguments, null>;
  /** Make again the edit that was last undone. */
  redo: Operation<NoArguments, null>;
  restore: Operation<{ entry: string }, null>;
  /** Take back the last edit, whether it came from the page or from Python. */
  undo: Operation<NoArguments, null>;
}

export interface IMapProtocol {
  channels: Required<IMapChannels>;
  questions: IMapRequests;
  edits: IMapRequests;
}

export interface IsingRequests extends UpkeepRequests {
  /** Run `frames` frames of `sweeps` sweeps each, or as many as there is time for. */
  advance: Operation<{ frames: number; sweeps: number }, null>;
  /** Show the picture that the page lists as `name`, or with empty text none. */
  choose_image: Operation<{ name: string }, null>;
  /** Free every site that was held by paint. */
  clear_paint: Operation<NoArguments, null>;
  /** Hold at `spin` the sites within `radius` of a stroke through `points`. 0 frees them. */
  paint: Operation<{ points: readonly (readonly number[])[]; radius: number; spin: number }, null>;
  /** Start every method again. The settings and the paint stay. */
  reset: Operation<NoArguments, null>;
  configure: Operation<IsingSettings, null>;
}

export interface IsingProtocol {
  channels: Required<IsingChannels>;
  questions: IsingRequests;
  edits: IsingRequests;
}

export interface TextRequests extends UpkeepRequests {
  /** Weigh one class against another. If either is null, the best two are weighed. */
  compare: Operation<{ label: string | null; against: string | null }, null>;
  /** Assign `text`, for the page. */
  set_text: Operation<{ text: string }, null>;
}

export interface TextProtocol {
  channels: Required<TextChannels>;
  questions: TextRequests;
  edits: TextRequests;
}

export interface TrellisRequests extends UpkeepRequests {
  /** Add a gap at the end of the sequence. */
  add_step: Operation<NoArguments, null>;
  dismiss_offer: Operation<NoArguments, null>;
  /** Write `values` to `rows` of the table `name`, whose sheet had this `key`. */
  edit_table: Operation<{ name: string; key: string; rows: readonly number[]; values: readonly (readonly number[])[] }, null>;
  /** The results that an edit would give, for a cell that is still being dragged. */
  preview: Operation<{ name: string; key: string; rows: readonly number[]; values: readonly (readonly number[])[] }, TrellisResults>;
  /** Make again the edit that was last undone. */
  redo: Operation<NoArguments, null>;
  /** Take the observation at `step` out of the sequence. */
  remove_step: Operation<{ step: number }, null>;
  restore: Operation<{ entry: string }, null>;
  /** Replace the observation at `step` with `text`. Empty text makes a gap. */
  set_step: Operation<{ step: number; text: string }, null>;
  /** The table called `name`, as the page's grid shows it. */
  sheet: Operation<{ name: string }, TrellisSheet>;
  /** Replace the observations with those in `text`, as typed on the page. */
  type_sequence: Operation<{ text: string }, null>;
  /** Take back the last edit, whether it came from the page or from Python. */
  undo: Operation<NoArguments, null>;
  configure: Operation<TrellisSettings, null>;
}

export interface TrellisProtocol {
  channels: Required<TrellisChannels>;
  questions: TrellisRequests;
  edits: TrellisRequests;
}

export type AnswerType = "probabilities" | "options" | "utility" | "density";

export interface AnswersChannel extends SentAnswers {
  time: SentTime | null;
  /** The row of the data that `findings` come from, where they are not the document's. */
  case: ShownCase | null;
  shape: number;
  numbers: number;
  revision: number;
  axes: [string, NumberAxis][];
  problem: string | null;
  /** The variables whose findings cause the problem. */
  conflict: string[];
  method: string | null;
  /** How far out approximate numbers may be. */
  accuracy: string;
  /** The name and title of each approximate method on offer. */
  methods: [string, string][];
  findings: SentFinding[];
  logEvidence: number | null;
  logPartition: number | null;
  source: string | null;
  separated: string[];
  scenarios: string[];
  /** What the last edit discarded. */
  losses: string[];
  undo: string | null;
  redo: string | null;
}

export interface Axis {
  name: string;
  states: string[];
}

export interface BackDoorTrail {
  text: string;
  edges: [string, string][];
  /** Whether it could be blocked, while another trail cannot be. */
  harmless: boolean;
}

export interface BackDoors {
  sets: string[][];
  /** Why there is no set, where there is none. */
  reason: string;
  moreSets: boolean;
  trails: BackDoorTrail[];
  moreTrails: boolean;
}

export type BeliefsShown = "both" | "filtered" | "smoothed";

export interface BestExplanation {
  rows: BestState[];
  logProbability: number;
}

export interface BestState {
  name: string;
  state: string;
  posterior: number;
  /** The state that the variable would take by itself, where that is another one. */
  alone: string | null;
}

export interface BlanketReport {
  name: string;
  /** Each with the reason that it is a member, as text to show. */
  members: [string, string][];
  shield: Statement | null;
  local: Statement | null;
}

/** Its probability, and the number's mean and standard deviation in it, before that is seen. */
export type Case = [weight: number, mean: number, sd: number];

export interface CaseColumns {
  rows: number;
  /** The nodes that have a column. */
  targets: string[];
}

export interface CaseReport {
  row: number;
  line: number | null;
  identifiers: [string, string][];
  cells: [string, string][];
  gaps: string[];
  isFitted: boolean;
  /** If the row is impossible, the cells that cannot hold together. */
  conflict: [string, string][];
}

export interface CauseRow {
  state: string;
  seeing: number | null;
  doing: number | null;
}

export type Cells = "probabilities" | "choice" | "weights" | "numbers";

export interface ChainChannel {
  state: number[];
  free: number[];
  sweeps: number;
  turn: number;
  step: ChainDraw | null;
  watch: number;
  burnIn: number;
  /** The watched variable's state after each of the latest sweeps. */
  trace: number[];
  /** The sweeps at which `estimates` has a row. */
  marks: number[];
  estimates: Binary;
  exact: number[] | null;
  doubt: string;
}

export interface ChainDraw {
  node: number;
  blanket: number[];
  title: string;
  conditional: number[];
  uniform: number;
  previous: string;
}

export interface ChainLayout {
  nodes: ChainNode[];
  /** The numbers of each edge's two ends, its bend, and whether it is directed. */
  edges: [number, number, number, boolean][];
}

export interface ChainNode {
  name: string;
  /** The name, cut to fit its box. */
  label: string;
  states: string[];
  box: NodeBox;
  finding: string | null;
}

export interface ChainStatus {
  problem: string;
  /** Not 0 while the model has changed and the new chain has not been asked for. */
  waiting: number;
  seed: number;
}

export interface Claim {
  first: string[];
  second: string[];
  given: string[];
  /** The counterexample to a statement that fails. */
  why: string;
}

export interface Claims extends Excerpt<Claim> {
  count: number;
}

export interface CliqueReport {
  cliques: Excerpt<string[]>;
  /** Each chain component's nodes, and its parents. */
  components: [string[], string[]][];
  factors: string[][];
}

export interface ColumnReport {
  name: string;
  node: string | null;
  states: string[];
  gaps: number;
  note: string;
}

/** A Normal with a weight within the case in this `place`. */
export type Component = [place: number, weight: number, mean: number, slope: number, sd: number];

export interface ConfidenceSoFar {
  done: number;
  wanted: number;
  /** Each edge's two ends, and the share of resamples that have it. */
  edges: [string, string, number][];
}

export interface ConflictReport {
  findings: ConflictingFinding[];
  zeros: SentEntry[];
  count: number;
}

export interface ConflictingFinding {
  name: string;
  label: string;
}

export interface CurvePoints extends SentEntry {
  event: string;
  posterior: number;
  slope: number;
  points: [number, number][];
  impossibleAt: number[];
  isRational: boolean;
}

export interface DataChannel {
  name: string;
  /** Tells one opened table from another, and is null where only the settings are left. */
  rows: string | null;
}

export interface DataReport {
  name: string;
  rows: number;
  weight: number | null;
  remarks: string[];
  changes: string[];
  columns: ColumnReport[];
  hidden: string[];
  unreached: string[];
  kept: string[];
  /** Those of the kept tables that were fitted under another prior, and not typed. */
  otherPrior: string[];
  replaced: string[];
  /** Nodes, each with its number of rows that no case bears on. */
  empty: [string, number][];
  inferred: string[];
  byEm: boolean;
  converged: boolean;
  settings: SearchSettings;
  /** Each score's name and title. */
  scores: [string, string][];
  priors: number[];
  pinned: [string, string][];
  banned: [string, string][];
  oneWay: [string, string][];
  tiers: string[][];
}

/** A number's mean, its 90% interval from `low` to `high`, and its outline. */
export interface Density {
  mean: number | null;
  median: number;
  low: number;
  high: number;
  start: number;
  stop: number;
  heights: number[];
  stems: [number, number][];
  is_whole: boolean;
  mean_error: number;
  type: "density";
}

/** An edge or a collider that only one of two graphs has. */
export interface Difference {
  kind: string;
  nodes: string[];
  text: string;
  only_in: string;
}

export interface Download {
  data: Binary;
}

/** Each is null until the first step is drawn. */
export interface EMChannels {
  run?: RunChannel | null;
  family?: FamilyChannel | null;
}

export interface EarlierChannel {
  /** Each entry's id and when it was written, the latest first. */
  times: [string, number][];
  offer: string | null;
  problem?: string;
}

export interface EdgeStrengths {
  /** The title of the score that the strengths are in. */
  score: string;
  /** Strongest first. An edge into a node that no data bear on has no strength. */
  edges: [string, string, number][];
  filled: boolean;
}

export interface EditorChannels extends WorkspaceChannels {
  options?: EditorOptions;
  /** null where the work never had data. */
  data?: DataChannel | null;
}

export interface EditorOptions {
  select: string | null;
  panel: string | null;
  height: number | null;
}

export interface Eliminated {
  name: string;
  rest: string[];
  fill: [string, string][];
}

export interface EliminationReport extends WorkedStep {
  names: string[];
  steps: Eliminated[];
  /** The pairs that share a factor at the start. */
  links: [string, string][];
  cost: OrderCost;
  suggested: OrderCost;
}

export interface EquationFault {
  reason: string;
  /** Where it lies in the text, counted in code points. */
  span: [number, number] | null;
}

export interface EquationPreview {
  fault?: EquationFault;
  /** The node's answer before any evidence. */
  answer?: NodeAnswer;
  error?: number;
  axis?: NumberAxis;
  states?: string[];
  newParents?: string[];
  losses?: string[];
}

export interface EquivalenceReport {
  arrows: number;
  reversible: [string, string, boolean][];
  colliders: Excerpt<[string, string, string]>;
}

export interface EvidenceChannels extends WorkspaceChannels {
  options?: EvidenceOptions;
}

export interface EvidenceOptions {
  show: string[] | null;
  isShared: boolean;
}

/** The beginning of a list, and whether that is all of it. */
export interface Excerpt<T> {
  items: T[];
  complete: boolean;
}

/** A utility node's expectation, and the least and the greatest number in its table. */
export interface ExpectedValue {
  value: number;
  low: number;
  high: number;
  type: "utility";
}

export interface ExportedDrawing {
  graph: GraphChannel;
  places: PlacesChannel;
  tables: TablesChannel;
  /** With no posteriors, and only the findings that a reader cannot change. */
  answers: AnswersChannel;
  priors: (number | null)[];
}

export interface ExportedModel extends ExportedDrawing {
  method: ExportedPlan | FormCases;
  /** The script that runs a slow plan beside the page. */
  worker: string | null;
  start: Start;
  scenarios: ([string, (StateFinding | SoftFinding)[]])[];
  /** The nodes that do may not set, each with the reason. */
  refusedActions: [string, string][];
  shownTables: ShownTable[];
}

/** Nodes are numbered as in a Plan: the tables, the likelihoods, any fillers, then the steps. */
export interface ExportedPlan {
  sizes: number[];
  /** How many variables are the model's own. The rest are helpers of wide nodes. */
  own: number;
  tables: number[][];
  /** The axes of each node. */
  scopes: number[][];
  /** The two operands, and the variables summed out. */
  steps: [number, number, number[]][];
  products: number;
}

export interface FamilyChannel {
  name: string;
  states: string[];
  parents: string[];
  labels: string[][];
  height: number;
  now: number[][];
  observed: number[][];
  counts: number[][];
  next: number[][];
  empty: number[];
  kept: boolean;
  cases: SharedCase[];
}

/** The parts of the answers channel that concern a form's outputs. */
export interface FormCase {
  posteriors: ([string, (number | null)[]])[] | null;
  others: [string, NodeAnswer][];
  axes: [string, NumberAxis][];
  errors: [string, number][];
  expectedUtility: number | null;
  logEvidence: number | null;
  problem: string | null;
}

export interface FormCases {
  inputs: string[];
  /** Each input runs through no finding and then its states, the last input fastest. */
  cases: FormCase[];
}

/** Each format has its name, its title and its suffix. */
export interface Formats {
  models: [string, string, string][];
  pictures: [string, string, string][];
}

export interface Forms {
  present: string;
  titles: [string, string][];
}

/** The last frame is the lattice as it is now. Any others lead up to it. */
export interface FrameBatch {
  frames: LatticeFrame[];
  /** Whether these frames come of sweeping, and not of a change of settings. */
  moving: boolean;
}

export interface GainReport {
  name: string;
  entropy: number;
  rows: GainRow[];
  count: number;
}

export interface GainRow {
  name: string;
  bits: number;
  share: number;
}

export interface GibbsChannels {
  graph?: ChainLayout;
  chain?: ChainChannel | null;
  status?: ChainStatus;
}

export interface GibbsSettings {
  watch?: string;
  burn_in?: number;
  seed?: number;
}

export interface GraphChannel {
  /** Counts changes of structure. Other channels carry the count that they belong to. */
  shape: number;
  kind: ModelKind;
  /** Each node's name and states. */
  nodes: [string, string[]][];
  /** The nodes whose answers are not probabilities, each with the type of its answer. */
  types: [string, AnswerType][];
  /** Node numbers, two for each edge. The first `arcs` edges are directed. */
  edges: number[];
  arcs: number;
  /** Each lagged arrow's parent, child and lag. Their bends follow those of `edges`. */
  lagged: [string, string, number][];
  inTime: string[];
  renames: Renames;
}

export interface GraphCheckSoFar {
  progress: number;
  result: SentGraphCheck | null;
}

export interface GraphScore {
  score: number;
  change: number | null;
  moves: SentMove[];
  undetermined: [string, string][];
  remarks: string[];
  filled: boolean;
}

export interface IMapChannels extends RecoveryChannels {
  table?: JointChannel;
  report?: IMapReport;
}

export interface IMapReport {
  /** Each edge's two ends, and whether it is directed. `minimal` is the same. */
  graph: [string, string, boolean][];
  failures: Claims;
  shared: Claims;
  unstated: Claims;
  spare: [string, string][];
  order: string[];
  minimal: [string, string, boolean][];
  /** Those of the minimal I-map, and those of the chain rule. */
  parameters: [number, number];
  canUndo: boolean;
  canRedo: boolean;
}

export interface Identified {
  /** null where a selection of cases leaves it undecided. */
  identified: boolean | null;
  verdict: string;
  /** HTML, in which names are escaped. */
  formula: string;
  sentences: string[];
  frontDoor: string[];
  instruments: string[];
  /** The hidden variables that are in the way. */
  hedge: string[];
}

export interface ImpactReport {
  event: string;
  prior: number;
  posterior: number;
  rows: ImpactRow[];
}

export interface ImpactRow {
  name: string;
  label: string;
  without: number;
  alone: number;
  change: number;
}

/** Mutual information. `float(...)` gives its bits. */
export interface Information {
  title: string;
  bits: number;
  separated: boolean;
}

export interface IsingChannels {
  settings?: SettingsChannel;
  pictures?: SentPanel[];
  painted?: Paint;
  frame_batch?: FrameBatch;
}

export interface IsingSettings {
  temperature?: number;
  coupling?: number;
  field?: number;
  noise?: number;
  methods?: string[];
  averaged?: boolean;
  seed?: number;
}

export interface JointChannel {
  key: string;
  axes: Axis[];
  weights: number[];
}

export interface JunctionReport extends WorkedStep {
  /** The clique whose tables are shown: for a message, its sender. */
  clique: number;
  cliques: PlacedClique[];
  messages: TreeMessage[];
}

export interface LastSearch {
  method: string;
  title: string;
  start: [string, string][];
  score: number;
  moves: SentMove[];
  interrupted: boolean;
}

export interface LatticeFrame {
  /** Sweeps since the last reset. */
  number: number;
  panels: SentPanel[];
}

export interface Marriages extends Excerpt<Statement> {
  added: [string, string][];
}

/** A pair that failed a test, with the surest of its tests. */
export interface MissingEdge {
  pair: [string, string];
  given: string[];
  adjusted: number;
  rows: number;
  /** The ways to join the pair that make no cycle. */
  arrows: [string, string][];
}

export type ModelKind = "bayes_net" | "markov_net" | "chain_graph" | "decision_net" | "dynamic_net";

export interface ModelVerdict {
  title: string;
  logOdds: number;
  probabilities: number[];
}

export type MoveKind = "add" | "remove" | "reverse" | "reorder";

/** A numeric node, or the difference between a threshold's two sides. */
export interface MovingMixture {
  name: string;
  components: Component[];
  places: number[];
}

export interface NearestRule extends RuleSettings {
  title: string;
  error: number;
  /** The entry that would change most, from `before` to `after`. */
  entry: string;
  before: number;
  after: number;
  isSettled: boolean;
}

export interface Neighbourhood {
  /** Each node's name, x and y. */
  nodes: [string, number, number][];
  /** Each edge's two ends, and its bend. */
  edges: [string, string, number][];
}

export type NodeAnswer = Probabilities | OptionValues | ExpectedValue | Density | Refusal;

export interface NodeBox {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface NodeSheet extends SentSheet {
  scope: string[];
  renames: Renames;
  hint: string;
  rule: Rule | null;
}

/** `step` is what a click rounds to, and `ticks` has each marked value with its label. */
export interface NumberAxis {
  low: number;
  high: number;
  step: number;
  ticks: [number, string][];
}

export interface NumberBasis {
  /** Those of the discrete nodes, in each case. */
  posteriors: Binary;
  cases: Case[];
  mixtures: MovingMixture[];
}

/** One number, where `low` is `high`, or a range, in which null is an open end. */
export interface NumberFinding {
  name: string;
  kind: "observed" | "do" | "range";
  low: number | null;
  high: number | null;
  /** The only numbers in that range that it leaves, if it is a list of them. */
  among: number[];
  text: string;
}

export interface OddsTerm {
  value: number;
  /** The two probabilities of which `value` is `times` the log ratio. */
  chances?: number[];
  times?: number;
}

export interface OptionTable {
  parents: string[];
  options: string[];
  /** Each situation that can occur, with each option's expected utility, and the best ones. */
  rows: [string[], number[], string[]][];
  count: number;
}

/** A decision's answer: the total expected utility if each option were taken now. */
export interface OptionValues {
  values: (number | null)[];
  best: number[];
  waits_for: string[];
  type: "options";
}

export interface OrderCost {
  cells: number[];
  fill: number;
  width: number;
}

export interface PageForm {
  /** null where each output can also be set. */
  inputs: string[] | null;
  outputs: string[];
}

export interface Paint {
  spins: Binary;
}

export interface PlacedClique {
  name: string;
  variables: string[];
  column: number;
  row: number;
}

export interface PlacesChannel {
  shape: number;
  /** The x and y of each node in turn. */
  points: number[];
  bends: number[];
  collapsed: string[];
  labels: [string, string][];
  comments: [string, string][];
  roles: [string, Role[]][];
  /** Each hidden node that stands for an edge with two heads, and that edge's ends. */
  bidirected: [string, string, string][];
}

/** A situation that can occur, its best options, and its probability under the best policies. */
export type PolicyRow = [states: string[], options: string[], probability: number];

/** An output as a notebook stores it. */
export interface PreviewOutput {
  data: Record<string, string>;
  metadata: Record<string, unknown>;
}

/** A probability for each of a node's states. */
export interface Probabilities {
  values: number[];
  type: "probabilities";
}

export interface RecoveryChannels {
  /** null until the store has been read. */
  earlier?: EarlierChannel | null;
}

export interface Refreshed {
  seconds: number;
  preview: PreviewOutput | null;
}

/** Why one node has no answer, though others have. */
export interface Refusal {
  reason: string;
  type: "refused";
}

/** New names by old ones: of the states of `node`, or of nodes where that is null. */
export type Rename = [node: string | null, names: [string, string][]];

/** Every rename since a document was made or opened. It is not saved. */
export interface Renames {
  origin: string;
  steps: Rename[];
}

/** What comes back, beside the request's client and id. */
export interface ReplyMessage {
  result?: unknown;
  error?: string;
  /** The keys of the result whose values are the message's buffers. */
  binary?: string[];
  notices?: string[];
}

/** What a page sends for each request. */
export interface RequestMessage {
  client: string;
  id: number;
  /** The lowest id that the page has no answer to. */
  oldest: number;
  operation: string;
  arguments: Record<string, unknown>;
  /** The arguments whose values are the message's buffers. */
  binary: string[];
  isQuestion: boolean;
}

export type Role = "hidden" | "selected" | "adjusted" | "exposure" | "outcome";

export type RowKind = "prior" | "present" | "unknown" | "absent";

/** What a definition's own part of the page needs besides the sheet. */
export interface Rule extends RuleSettings {
  details: Record<string, unknown>;
}

export interface RuleSettings {
  parents: Axis[];
  /** The definition's choices that are not numbers, such as each variable's off state. */
  settings: [string, string][];
}

export interface RunChannel extends RunCurve {
  at: number;
  /** What the step on show gained. */
  change: number | null;
  /** What the reader changed in the table. */
  changes: string[];
  limit: number;
  logLikelihood: number;
  hasPrior: boolean;
  earlier: RunCurve[];
  nodes: string[];
  rows: number;
  hidden: string[];
  gaps: number;
}

export interface RunCurve {
  name: string;
  /** null stands for minus infinity, which only a start can have. */
  values: (number | null)[];
  converged: boolean;
}

export type SaveState = "untouched" | "saved" | "kept" | "conflict" | "failed";

export interface SavedPage {
  title: string;
  comment: string;
  form: PageForm | null;
  catalogue: Record<string, unknown> | null;
  model: ExportedModel;
}

export interface ScenarioTable {
  /** A number has none. Its rows hold its mean, and the ends of its 90% interval. */
  states: string[];
  isApproximate: boolean;
  isUtility: boolean;
  rows: ([string, number[] | null])[];
  /** In a decision network, each possible scenario's expected utility. */
  totals: [string, number][];
}

export interface ScorerSoFar {
  progress: number;
  result: boolean | null;
}

/** The arguments of `set_learning`. */
export interface SearchSettings {
  score: string;
  method: string;
  prior: number;
  max_parents: number | null;
}

export interface SeeAndDo {
  cause: string;
  event: string;
  before: number | null;
  rows: CauseRow[];
}

export interface SentAnswers {
  posteriors: Binary | null;
  /** The answers that are not probabilities, by node. */
  others: [string, NodeAnswer][];
  /** The nodes that were answered over bins, each with its error. */
  errors: [string, number][];
  expectedUtility: number | null;
}

export interface SentBasis {
  posteriors: Binary;
  logTotals: Binary;
}

/** One cell of a table. The last of its variables owns a conditional table. */
export interface SentEntry {
  label: string;
  variables: string[];
  states: string[];
  /** The entry's row and column in the grid of its table. The row is -1 if there is none. */
  cell: [number, number];
  value: number;
  /** If it is a rule's parameter, its row and column in the rule's sheet. */
  parameter: [number, number] | null;
}

export type SentFinding = StateFinding | SoftFinding | NumberFinding;

export interface SentFormula extends Excerpt<Term> {
  order: string[];
  /** Empty where a node is a number, since an equation's parameters are not counted. */
  parameters: string;
  chainParameters: string;
  share: number;
}

export interface SentGraphCheck {
  verdict: Verdict;
  summary: string[];
  missing: MissingEdge[];
  unlisted: number;
}

export interface SentMove {
  kind: MoveKind;
  gain: number;
  score: number;
  removed: [string, string][];
  added: [string, string][];
}

export interface SentPanel {
  name: string;
  title: string;
  /** P(+1) at each site, from 0 to 255. */
  beliefs: Binary;
  mean: number;
  error: number | null;
  verdict: string;
  settled: boolean;
  sweeps: number;
  /** Whether every belief is known to be near the truth. */
  confirmed: boolean;
}

export interface SentPolicy {
  decision: string;
  /** The option that was taken, if the decision is made. */
  made: string | null;
  words: string[];
  parents: string[];
  /** What the decision sees, and makes no use of. */
  ignored: string[];
  rows: PolicyRow[];
  count: number;
}

export interface SentRisk {
  /** The least and the greatest total of each group of outcomes, and its probability. */
  rows: [number, number, number][];
  mean: number;
  spread: number;
}

export interface SentSheet {
  /** Changes when row numbers change their meaning. */
  key: string;
  /** That of a definition, or "potential". */
  form: string;
  /** What a row holds: a distribution, a single 1, numbers from 0 up, or any numbers. */
  cells: Cells;
  axes: Axis[];
  column: Axis;
  values: Binary;
  /** The rows that nobody has filled in. */
  defaults: number[];
}

export interface SentSurprise {
  row: number;
  /** null for an impossible row, whose `cells` cannot hold together. */
  logLikelihood: number | null;
  /** Nodes, each with its state and that state's probability given the rest of the row. */
  cells: [string, string, number][];
}

export interface SentTime {
  /** The step that `posteriors` and `findings` are for, unless the graph is unrolled. */
  step: number;
  smoothed: boolean;
  unrolled: boolean;
  /** The first step at which the evidence is impossible. */
  impossible: number | null;
}

export interface SentTrail {
  nodes: string[];
  joints: string[];
  blockers: string[];
  openers: string[];
  reason: string;
}

export interface SentValidation {
  isCrossValidated: boolean;
  method: string;
  /** The scores and the plots, as a notebook shows them. */
  html: string;
  remarks: string[];
}

export interface SequenceChannel {
  kind: "hmm" | "crf";
  states: string[];
  /** null where a step is typed and not chosen. */
  symbols: string[] | null;
  tables: string[];
  /** Empty for a gap. */
  steps: string[];
  text: string;
  beliefs: BeliefsShown;
  revision: number;
  canUndo: boolean;
  canRedo: boolean;
}

export interface SettingsChannel {
  temperature: number;
  coupling: number;
  field: number;
  noise: number;
  methods: string[];
  averaged: boolean;
  seed: number;
  /** Rows and columns. */
  shape: [number, number];
  image: string;
  /** Each is a name, or a name and its text. */
  images: (string | [string, string])[];
  titles: Record<string, string>;
}

export interface SharedCase {
  weight: number;
  given: string;
  missing: string;
  fillings: [string, number][];
}

/** `row` counts from 0. The `target` is left out of the evidence. */
export interface ShownCase {
  row: number;
  target: string | null;
}

export interface ShownTable {
  /** The nodes with which it is shown. */
  nodes: string[];
  title: string;
  hint: string;
  axes: Axis[];
  column: Axis;
  /** The numbers, or which of the plan's tables has them. */
  values: number[] | number;
}

export interface Sketch {
  names: string[];
  points: number[][];
  edges: number[][];
  observed: string[];
}

export interface SoftFinding {
  name: string;
  kind: "likelihood" | "target";
  values: number[];
  likelihood: number[];
}

export interface Solved extends TrellisOutline {
  path: number[];
  filtered: Binary;
  smoothed: Binary;
  logPath: number;
  logLikelihood: number | null;
}

export interface Start {
  findings: (StateFinding | SoftFinding)[];
  source: string | null;
}

export interface StateFinding {
  name: string;
  kind: "observed" | "do";
  state: string;
}

/** `first` is independent of `second`, given `given`. */
export interface Statement {
  first: string[];
  second: string[];
  given: string[];
}

export interface StorageChannel {
  /** A page files unanswered edits under this key, for the next run of the cell. */
  key: string;
  file: string | null;
  /** What downloads are called. */
  stem: string;
  state: SaveState;
  /** Whether what is saved or kept outlives the kernel. */
  lasts: boolean;
  message: string;
  offer: WorkSummary | null;
  passedOver: boolean;
}

export interface SurprisesSoFar {
  progress: number;
  result: SentSurprise[] | null;
}

export interface TablesChannel {
  /** Counts changes of any number in the model. */
  numbers: number;
  priors: Binary | null;
  priorDensities: [string, Density][];
  unfilled: string[];
  /** In a dynamic network, each unfilled table's node and first step. */
  unfilledSteps: [string, number][];
  /** The nodes that are defined by an equation, each with its unit. */
  equations: [string, string][];
}

/** One factor of a product. */
export interface Term {
  kind: string;
  variables: string[];
  given: string[];
  parameters: number;
}

export interface TextChannels {
  /** null until the first text is explained. */
  waterfall?: WaterfallChannel | null;
}

export interface TimelineChannel {
  steps: number;
  /** The number of steps up to the last finding. The rest are a forecast. */
  seen: number;
  /** The column of a table that numbered the steps, and its label for each. */
  labels: [string, string[]] | null;
  /** The unit in which the model counts dates, if it has one. */
  stepLength: string;
  /** The name and the words of each unit on offer. */
  stepLengths: [string, string][];
  /** Each node of the template, with its states and whether it is static. */
  nodes: [string, string[], boolean][];
  /** All the posteriors of step 0, then those of step 1, and so on. */
  beliefs: Binary | null;
  /** 32 bits for each node and step: -1 for a gap, a state's place, or more for a likelihood. */
  codes: Binary;
  logLikelihood: number | null;
}

export interface TornadoBar extends SentEntry {
  settings: [number, number];
  low: number;
  high: number;
}

export interface TornadoReport {
  event: string;
  posterior: number;
  bars: TornadoBar[];
  more: boolean;
}

export interface TrailReport extends Excerpt<SentTrail> {
  verdict: string;
  separated: boolean;
  separator: string[];
  obstacle: string | null;
}

export interface TreeMessage {
  source: number;
  target: number;
  separator: string[];
  inward: boolean;
}

/** A point of a decision tree, with the branch that leads to it. Each follows its parent. */
export interface TreePoint {
  parent: number | null;
  state: string;
  probability: number | null;
  isBest: boolean;
  variable: string | null;
  value: number;
}

export interface TrellisChannels extends RecoveryChannels {
  sequence?: SequenceChannel;
  results?: TrellisResults;
}

export interface TrellisOutline {
  problem: string;
  /** The steps to which the problem is due. */
  faulty: number[];
  /** How strong each move is, from 0 to 1. */
  moves: Binary;
}

export type TrellisResults = Solved | Unsolved;

export interface TrellisSettings {
  beliefs?: BeliefsShown;
}

export interface TrellisSheet extends SentSheet {
  title: string;
}

export interface Unsolved extends TrellisOutline {
  path: null;
}

export interface UsableNode {
  name: string;
  spelling: string;
  /** Each state's label, and how an equation spells it. */
  states: [string, string][];
  isParent: boolean;
}

export interface ValidationSoFar {
  progress: number;
  result: SentValidation | null;
}

export type Verdict = "passed" | "failed" | "undecided";

export interface Wait {
  /** The seconds that the work is expected to take. */
  wait: number;
}

export interface WaterfallChannel extends WaterfallTable {
  text: string;
  classes: string[];
  isChosen: boolean;
  bySpaces: boolean;
}

export interface WaterfallRow {
  kind: RowKind;
  label: string;
  uses: number;
  /** One for each model, and null where it takes no notice of the row's words. */
  cells: (OddsTerm | null)[];
}

export interface WaterfallTable {
  label: string;
  against: string;
  rows: WaterfallRow[];
  models: ModelVerdict[];
}

export interface Withheld {
  bits: null;
}

export interface WorkSummary {
  id: string;
  time: number;
  notebook: string;
  file: string;
  /** The change that it was set aside for, if any. */
  replacedBy: string;
  /** null for the old contents of a file that holds no network. */
  network: Sketch | null;
  difference?: string;
  isOwn?: boolean;
}

export interface WorkedEquation {
  inputs: WorkedTable[];
  moreInputs: number;
  outputs: WorkedTable[];
}

export interface WorkedStep extends WorkedEquation {
  step: number;
  /** What the last product sums to. */
  total: number;
}

export interface WorkedTable {
  title: string;
  variables: string[];
  /** The first few combinations of states, each with its value. */
  rows: [string[], number][];
  cells: number;
}

export interface WorkspaceChannels {
  graph?: GraphChannel;
  places?: PlacesChannel;
  tables?: TablesChannel;
  answers?: AnswersChannel;
  timeline?: TimelineChannel | null;
  storage?: StorageChannel;
}

/** What observing one variable is worth. */
export type Worth = [variable: string, value: number];

export interface WorthReport {
  before: string[];
  rows: Worth[];
  worthless: string[];
  /** Those whose value depends on an order of decisions that the graph leaves open. */
  unranked: string[];
}

export interface WrittenEquation {
  text: string;
  unit: string;
  /** The nodes that it could name. */
  nodes: UsableNode[];
  /** The node's own states, each with its spelling. */
  outcomes: [string, string][];
  /** Each function's name, and its parameters. */
  functions: [string, string][];
}
