// A scratch home with `assent serve` running in it, and a headless Chromium that looks at it.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const ASSENT = process.env.ASSENT_BINARY ?? path.join(import.meta.dirname, "../../target/debug/assent");

export function launch() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath });
}

export class Stage {
  root = fs.mkdtempSync(path.join(os.tmpdir(), "assent-"));
  options = { env: { HOME: this.root }, cwd: this.root };
  /** Script errors, and requests for anything but the server's own routes. */
  faults = [];

  write(file, text) {
    fs.mkdirSync(path.dirname(path.join(this.root, file)), { recursive: true });
    fs.writeFileSync(path.join(this.root, file), text);
  }

  read(file) {
    return fs.readFileSync(path.join(this.root, file), "utf8");
  }

  run(words, input) {
    return execFileSync(ASSENT, words, { ...this.options, input, encoding: "utf8", maxBuffer: 1 << 30, stdio: "pipe" });
  }

  async serve(port = 0) {
    this.server = spawn(ASSENT, ["serve", "--port", port], { ...this.options, stdio: ["ignore", "pipe", "ignore"] });
    for await (const line of createInterface(this.server.stdout)) {
      if (line.startsWith("http")) {
        [this.link, [this.url, this.token]] = [line, line.split("/#token=")];
        return this;
      }
    }
  }

  async call(method, params) {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    const reply = await (await fetch(`${this.url}/rpc`, { method: "POST", body, headers: { authorization: `Bearer ${this.token}` } })).json();
    if (reply.error) throw new Error(reply.error.message);
    return reply.result;
  }

  async start(params) {
    return (await this.call("session.start", { workspace: "/srv/site", kind: "interactive", target: "codex", ...params })).session;
  }

  async open(browser, address = this.link, options = {}) {
    this.context ??= await browser.newContext({ viewport: { width: 1280, height: 820 }, permissions: ["clipboard-read", "clipboard-write"], locale: "en-GB", ...options });
    const page = await this.context.newPage();
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && this.faults.push(message.text()));
    page.on("request", (request) => [this.url, address, "data:"].some((own) => request.url().startsWith(own)) || this.faults.push(request.url()));
    await page.goto(address);
    return page;
  }

  async stop() {
    if (this.server.kill()) await once(this.server, "exit");
  }

  async close() {
    await this.context?.close();
    await this.stop();
    fs.rmSync(this.root, { recursive: true });
  }
}
