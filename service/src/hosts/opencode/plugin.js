import { callAssent } from "../adapter/call.js"; // only in the source

/**
 * @typedef {object} Client
 * @property {{ get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string, agent?: string, title: string } }> }} session
 * @property {{ showToast(request: { body: { message: string, variant: string } }): Promise<unknown> }} tui
 * @typedef {{ session_id: string, agent_id?: string, agent_type?: string, parent_agent_id?: string }} Caller
 * @typedef {{ tool: string, sessionID: string, callID: string }} Call
 * @typedef {{ type: string, text?: string, synthetic?: boolean, id?: string, sessionID?: string, messageID?: string }} Part
 */

/** @param {{ client: Client, directory: string }} host */
export const Assent = async ({ client, directory }) => {
  const attended = /tui.worker\.js$/.test(process.argv[1] ?? "");
  /** @type {Map<string, Caller>} */
  const callers = new Map();
  /** The calls that have begun and not ended. A fork replays old ones. @type {Set<string>} */
  const running = new Set();
  /** @type {{ mcp?: Record<string, unknown> }} */
  let config = {};

  /**
   * @param {string} event
   * @param {Caller} caller
   * @param {Record<string, unknown>} fields
   */
  function tell(event, caller, fields = {}) {
    const answer = callAssent({ hook_event_name: event, cwd: directory, attended, ...caller, ...fields });
    if (answer.notice) client.tui.showToast({ body: { message: answer.notice, variant: "warning" } }).catch(() => {});
    return answer;
  }

  /**
   * opencode says nothing when it resumes a session, so the first sight of each counts as that.
   * @param {string} id
   * @returns {Promise<Caller>}
   */
  async function callerOf(id) {
    let caller = callers.get(id);
    if (caller) return caller;
    const { data } = await client.session.get({ path: { id } });
    if (!data) throw new Error("Assent cannot tell whose session this is.");
    if (data.parentID) {
      const parent = await callerOf(data.parentID);
      caller = { session_id: parent.session_id, agent_id: id, agent_type: data.agent, parent_agent_id: parent.agent_id };
    } else {
      caller = { session_id: id };
      tell("SessionStart", caller, { source: /\(fork #\d+\)$/.test(data.title) ? "fork" : "resume" });
    }
    callers.set(id, caller);
    return caller;
  }

  return {
    /** @param {typeof config} loaded */
    config: async (loaded) => {
      config = loaded;
      (config.mcp ??= {}).assent ??= { type: "local", command: [SERVER.command, ...SERVER.args] };
    },

    /**
     * @param {{ sessionID: string }} input
     * @param {{ message: { id: string, agent: string }, parts: Part[] }} output
     */
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const prompt = parts.find((part) => part.type === "text" && !part.synthetic)?.text;
      const answer = tell("UserPromptSubmit", await callerOf(sessionID), { prompt, permission_mode: message.agent });
      if (!answer.additionalContext) return;
      // Parts are ordered by their ids.
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}a`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text: answer.additionalContext, synthetic: true });
    },

    /**
     * @param {Call} call
     * @param {{ args: unknown }} output
     */
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const fields = { tool_name: tool, tool_use_id: callID, tool_input: args, mcp_servers: Object.keys(config.mcp ?? {}) };
      const answer = tell("PreToolUse", await callerOf(sessionID), fields);
      if (answer.decision) throw new Error(answer.reason);
      running.add(callID);
    },

    /**
     * @param {Call} call
     * @param {{ output?: string, content?: Part[] } | undefined} result
     */
    "tool.execute.after": async ({ tool, sessionID, callID }, result) => {
      running.delete(callID);
      const fields = { tool_name: tool, tool_use_id: callID, takes_context: Boolean(result) };
      const text = tell("PostToolUse", await callerOf(sessionID), fields).additionalContext;
      if (!text || !result) return;
      if (result.content) result.content.push({ type: "text", text });
      else result.output += `\n\n${text}`;
    },

    /**
     * opencode does not wait for this, so it must not either.
     * @param {{ event: { type: string, properties?: { sessionID?: string, part?: Call & { state?: { status: string } } } } }} input
     */
    event: async ({ event: { type, properties } }) => {
      const part = properties?.part;
      const caller = callers.get(part?.sessionID ?? properties?.sessionID ?? "");
      if (!caller) return;
      if (type === "session.idle") {
        tell(caller.agent_id ? "SubagentStop" : "Stop", caller);
      } else if (type === "session.compacted") {
        tell("SessionStart", caller, { source: "compact" });
      } else if (part?.state?.status === "error" && running.delete(part.callID)) {
        tell("PostToolUseFailure", caller, { tool_name: part.tool, tool_use_id: part.callID });
      }
    },

    dispose: async () => {
      for (const caller of callers.values()) if (!caller.agent_id) tell("SessionEnd", caller);
    },
  };
};
