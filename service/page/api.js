// Talking to the server. The token comes in the link's fragment, and lasts as long as this tab.

export class Refusal extends Error {
  /** @param {{ message: string, data: { code: string, hint?: string, rows?: import("assent/consent.js").Row[] } }} error @param {number} status */
  constructor({ message, data }, status) {
    super(message);
    this.data = data;
    this.status = status;
  }
}

/** @returns {string} */
function token() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given) {
    sessionStorage.setItem("token", given);
    history.replaceState(null, "", location.pathname);
  }
  return sessionStorage.getItem("token") ?? "";
}

/** The path is relative, so that a proxy may serve the page beneath one of its own. @param {string} path @param {RequestInit} [request] */
export async function reach(path, request) {
  const response = await fetch(path, { ...request, headers: { authorization: `Bearer ${token()}` } });
  if (response.ok) return response;
  const unnamed = { error: { message: `the server answered ${response.status}`, data: { code: "io" } } };
  throw new Refusal((await response.json().catch(() => unnamed)).error, response.status);
}

/** @param {string} method @param {object} [params] @returns {Promise<any>} */
export async function call(method, params) {
  const response = await reach("rpc", { method: "POST", body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }) });
  const { result, error } = await response.json();
  if (error) throw new Refusal(error, response.status);
  return result;
}

/**
 * Tells of each new event for ever. After a break it calls `connected` again, as anything may have happened.
 * @param {(event: { kind: string, data: any }) => void} heard @param {() => void} connected @param {(error: unknown) => void} lost
 */
export async function listen(heard, connected, lost) {
  for (;;) {
    try {
      const reader = (await reach("events?after=latest")).body?.pipeThrough(new TextDecoderStream()).getReader();
      connected();
      for (let rest = "", part; (part = await reader?.read()) && !part.done; ) {
        const lines = (rest + part.value).split("\n");
        rest = lines.pop() ?? "";
        for (const line of lines) if (line.startsWith("data: ")) heard(JSON.parse(line.slice(6)));
      }
      lost(null);
    } catch (error) {
      lost(error);
    }
    await new Promise((resolve) => setTimeout(resolve, 1500));
  }
}

/** Work that is asked for often, done one run at a time and with rests in proportion to its cost. @param {() => Promise<unknown>} work */
export function paced(work) {
  let [wanted, running] = [false, false];
  return async () => {
    wanted = true;
    if (running) return;
    for (running = true; wanted; ) {
      const start = performance.now();
      wanted = false;
      await work();
      await new Promise((resolve) => setTimeout(resolve, Math.min(10_000, 50 + 2 * (performance.now() - start))));
    }
    running = false;
  };
}
