import { callAssent } from "../adapter/call.js"; // only in the source

/**
 * @typedef {object} Context
 * @property {string} cwd
 * @property {boolean} hasUI
 * @property {{ getSessionId(): string, getHeader(): { parentSession?: string } | null }} sessionManager
 * @property {{ notify(text: string, level: string): void, confirm(title: string, text: string): Promise<boolean> }} ui
 * @typedef {{ prompt: string, toolName: string, toolCallId: string, input: unknown, isError: boolean, content: unknown[] }} Event
 */

/**
 * @param {string} event
 * @param {Context} context
 * @param {Record<string, unknown>} fields
 */
function tell(event, { cwd, hasUI, sessionManager, ui }, fields = {}) {
  const session = { session_id: sessionManager.getSessionId(), cwd, attended: hasUI };
  const answer = callAssent({ hook_event_name: event, ...session, ...fields });
  if (answer.notice) ui.notify(answer.notice, "warning");
  return answer;
}

/** @param {{ on(event: string, handler: (event: Event, context: Context) => unknown): void }} pi */
export default function (pi) {
  // pi calls a resume a start too. Assent knows whether it has seen the session.
  pi.on("session_start", (_, context) => {
    tell("SessionStart", context, { source: context.sessionManager.getHeader()?.parentSession ? "fork" : "resume" });
  });

  pi.on("before_agent_start", ({ prompt }, context) => {
    const content = tell("UserPromptSubmit", context, { prompt }).additionalContext;
    return content ? { message: { customType: "assent", content, display: false } } : undefined;
  });

  pi.on("tool_call", async ({ toolName, toolCallId, input }, context) => {
    const fields = { tool_name: toolName, tool_use_id: toolCallId, tool_input: input };
    const { decision, reason } = tell("PreToolUse", context, fields);
    if (!decision) return undefined;
    if (decision !== "ask") return { block: true, reason };
    if (await context.ui.confirm(`Allow this call of ${toolName}?`, `${JSON.stringify(input)}\n\n${reason}`)) return undefined;
    return { block: true, reason: "The person did not approve this call." };
  });

  pi.on("tool_result", ({ toolName, toolCallId, isError, content }, context) => {
    const fields = { tool_name: toolName, tool_use_id: toolCallId, takes_context: true };
    const text = tell(isError ? "PostToolUseFailure" : "PostToolUse", context, fields).additionalContext;
    return text ? { content: [...content, { type: "text", text }] } : undefined;
  });

  pi.on("session_compact", (_, context) => void tell("SessionStart", context, { source: "compact" }));
  pi.on("agent_end", (_, context) => void tell("Stop", context));
  pi.on("session_shutdown", (_, context) => void tell("SessionEnd", context));
}
