/** Runs a slow plan beside a saved page. The first message is the plan: see offline/runner.ts. */
import type { Task } from "../offline/runner";
import { Sweep, type Weights } from "../offline/sweep";

self.onmessage = ({ data: plan }) => {
  const sweep = new Sweep(plan);
  self.onmessage = ({ data: [task, weights] }: MessageEvent<[Task, Weights]>) =>
    self.postMessage(sweep[task](weights));
};
