// What an install writes at the top of a plugin, and the little that the plugins use of Node.

declare const HOOK: { command: string; args: string[] };
declare const SERVER: { command: string; args: string[] };
declare const process: { argv: string[] };

declare module "node:child_process" {
  export function spawnSync(
    command: string,
    args: string[],
    options: { input: string; encoding: "utf8"; timeout: number },
  ): { status: number | null; signal: string | null; stdout: string; stderr: string; error?: Error };
}
