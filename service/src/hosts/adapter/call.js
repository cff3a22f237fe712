import { spawnSync } from "node:child_process";

/**
 * @typedef {object} Answer
 * @property {"deny" | "ask"} [decision]
 * @property {string} [reason]
 * @property {string} [additionalContext] For the model.
 * @property {string} [notice] For the person.
 */

/**
 * Tells Assent of one event, and waits, so that events stay in order. Any failure is a denial.
 * @param {Record<string, unknown>} payload
 * @returns {Answer}
 */
function callAssent(payload) {
  try {
    const input = JSON.stringify(payload);
    const run = spawnSync(HOOK.command, HOOK.args, { input, encoding: "utf8", timeout: 60_000 });
    if (run.status === 0) return JSON.parse(run.stdout || "{}");
    if (run.status === 2 && run.stderr) return refusal(run.stderr.trim());
    throw run.error ?? new Error(`it ended with ${run.signal ?? run.status}`);
  } catch (error) {
    return refusal(`Assent did not answer (${error}). The person can run \`assent doctor\` to find the cause.`);
  }
}

/**
 * @param {string} reason
 * @returns {Answer}
 */
function refusal(reason) {
  return { decision: "deny", reason, notice: reason };
}

export { callAssent }; // only in the source
