/** Sending a file that the user chose. The kernel sees its name and bytes, never a path. */
import type { Bridge } from "../shared/bridge";
import { t } from "../shared/messages";

/** Jupyter closes the connection on a message of more than 10 MiB. */
const MOST_UPLOAD_BYTES = 9 * 2 ** 20;

/** Tells whether there was a file, and `send` had it accepted. */
export async function sendFile(
  bridge: Pick<Bridge, "complain">,
  file: File | undefined,
  send: (file: { filename: string; data: ArrayBuffer }) => Promise<boolean>,
): Promise<boolean> {
  if (!file) return false;
  if (file.size <= MOST_UPLOAD_BYTES)
    return send({ filename: file.name, data: await file.arrayBuffer() });
  bridge.complain(
    t("{file} is over the 9 MB that a page can send. Open it in a cell, with pw.Editor(path).", {
      file: file.name,
    }),
  );
  return false;
}
