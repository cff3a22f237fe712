// An afternoon's work, with something of everything on its timeline and something waiting at its end.

export const CONFIG = ".codex/config.toml";
export const BEFORE = 'model = "gpt-5.5"\nmodel_reasoning_effort = "low"  # cheap\nsandbox_mode = "workspace-write"\n';

export async function afternoon(stage) {
  stage.write(CONFIG, BEFORE);
  const session = await stage.start({ mode: "plan" });
  const turn = () => stage.call("turn.begin", { session });
  const shell = (command, by = session) => stage.call("action.check", { session: by, action: { kind: "shell", command } });
  const touch = async (kind, files, by = session) => {
    for (const file of files) await stage.call("action.check", { session: by, action: { kind, path: `src/${file}.rs` } });
  };
  const spawn = async (role) => (await stage.call("session.spawn", { session, role })).session;
  const propose = (target, reason, ...changes) => stage.call("settings.propose", { session, target, reason, changes });

  await turn();
  await shell("git log --oneline | head");
  const explorer = await spawn("explore");
  await shell("rg -n redirect src", explorer);
  await touch("read", ["login", "session", "routes"], explorer);
  await shell("sed -i s/302/303/ src/login.rs", explorer);
  await stage.call("session.end", { session: explorer });
  await touch("read", ["login"]);
  await touch("write", ["login"]);
  const { plan } = await stage.call("plan.submit", { session, text: "Fix the redirect in src/login.rs, then run the tests." });
  await stage.call("plan.decide", { plan, approve: true });

  await turn();
  const worker = await spawn("code");
  await touch("write", ["login", "routes"], worker);
  await stage.call("action.answer", { seq: (await shell("cargo test", worker)).seq, approve: true });
  const card = await propose("assent", "So that a push can never overwrite main.", { key: "permissions.deny", add: ["shell:git push --force *"] });
  await stage.call("proposal.decide", { proposal: card.proposal, apply_all: true });
  await touch("write", ["session", "tests"], worker);
  await stage.call("session.end", { session: worker });

  stage.write(CONFIG, BEFORE.replace("gpt-5.5", "gpt-6"));
  await turn();
  await stage.call("settings.set", { target: "codex", changes: [{ key: "model_verbosity", value: "high" }] });
  await stage.call("mode.set", { session, mode: "yolo" });
  await shell("git commit -am 'Fix the login redirect'");
  const denied = await shell("git push --force origin main");
  await shell("git push origin fix-redirect");
  await stage.call("settings.undo", { target: "codex" });
  await stage.call("mode.set", { session, mode: "agent" });
  await turn();
  await touch("read", ["login", "tests"]);

  const waiting = () =>
    propose(
      "codex",
      "You asked me to think harder, fetch dependencies and tell you when I am done.",
      { key: "model_reasoning_effort", value: "high" },
      { key: "sandbox_workspace_write.network_access", value: true },
      { key: "notify", value: ["notify-send", "Codex is done"] },
    );
  return { session, denied: denied.seq, waiting, shell };
}
