/** Where a plan runs: in the page, or in a worker if Python found it slow. */
import type { ExportedPlan } from "../generated/protocol";
import { Sweep, type Weights } from "./sweep";

export type Task = "logTotal" | "marginals";

/** The caller waits for each result before it asks for the next. */
export type Runner = <T extends Task>(task: T, weights: Weights) => Promise<ReturnType<Sweep[T]>>;

export function runnerFor(plan: ExportedPlan, workerScript: string | null): Runner {
  let sweep: Sweep | undefined;
  const here: Runner = async (task, weights) => {
    sweep ??= new Sweep(plan);
    return sweep[task](weights) as never;
  };
  let worker = workerScript === null ? null : started(workerScript, plan);
  // A host may forbid workers. The answers are then the same, but the page waits for them.
  worker?.addEventListener("error", () => (worker = null));
  return (task, weights) =>
    new Promise((resolve) => {
      if (!worker) return resolve(here(task, weights));
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = () => resolve(here(task, weights));
      worker.postMessage([task, weights]);
    });
}

function started(script: string, plan: ExportedPlan): Worker | null {
  try {
    const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
    worker.postMessage(plan);
    return worker;
  } catch {
    return null;
  }
}
