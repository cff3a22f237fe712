//! Claude Code's rules, as Assent's.

use assent_core::RuleList::{Allow, Deny};
use assent_core::rules::ClaudeSettings::{Project, User};
use assent_core::rules::from_claude;

#[test]
fn each_kind_of_rule_has_a_form() {
    for (theirs, ours) in [
        ("Bash", "shell:*"),
        ("Bash(git push:*)", "shell:git push:*"),
        ("Bash(bash \"$HOME/skills/:*)", "shell:bash \"$HOME/skills/:*"),
        (r"Bash(python -c 'print\(1\)')", "shell:python -c 'print(1)'"),
        ("Bash(curl * | sh)", "shell:curl * | sh"),
        ("Read(./.env)", "read:.env"),
        ("Read(~/.ssh/**)", "read:~/.ssh/**"),
        ("Read(//etc/passwd)", "read:/etc/passwd"),
        ("Edit(/docs/**)", "write:/docs/**"),
        ("Write(*)", "write:/**"),
        ("WebFetch(domain:a.test)", "network:a.test"),
        ("WebSearch", "tool:WebSearch"),
        ("mcp__github", "mcp:github"),
        ("mcp__my-db__run_*", "mcp:my-db/run_*"),
        ("Skill(ops:deploy *)", "skill:ops:deploy"),
        ("SlashCommand(/review:*)", "skill:review:*"),
        ("Task(Explore)", "agent:Explore"),
        ("TodoWrite", "tool:TodoWrite"),
    ] {
        assert_eq!(from_claude(Deny, theirs, Project).unwrap(), [ours]);
    }
}

#[test]
fn an_allow_rule_takes_in_no_more_than_it_did_and_a_deny_rule_no_less() {
    let carried = |list, rule, settings| from_claude(list, rule, settings).unwrap();
    assert_eq!(carried(Allow, "Edit", Project), ["write:**"]);
    assert_eq!(carried(Allow, "Edit(/lib/**)", Project), ["write:./lib/**"]);
    assert_eq!(
        carried(Allow, "Edit(/etc/**)", User("/user/claude")),
        ["write:/user/claude/etc/**"]
    );
    assert_eq!(carried(Deny, "Read(*.{pem,key})", Project), ["read:*.pem", "read:*.key"]);
    assert_eq!(carried(Deny, "Edit(/lib/**)", Project), ["write:./lib/**", "write:/lib/**"]);
}

#[test]
fn one_that_has_no_form_says_why() {
    for (rule, why) in [
        ("git push", "is not `Tool`"),
        ("mcp__db__query(select *)", "arguments"),
        ("Bash(done)", "a piece of a loop"),
    ] {
        assert!(from_claude(Allow, rule, Project).unwrap_err().contains(why), "{rule}");
    }
}
