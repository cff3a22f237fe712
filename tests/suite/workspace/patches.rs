//! `changes --patch`, as git reads it.

use super::Project;

#[test]
fn git_applies_a_patch_in_both_directions() {
    let project = Project::after(
        r#"seq 30 >long; printf 'a\r\nb\r\n' >crlf; printf 'no end' >open; echo x >gone; echo x >run
        printf '\357\273\277x\n' >marked; echo x >'a "b" é'; ln -s long link; echo x >becomes_link
        : >empty; printf 'a\rb\n' >return"#,
    );
    let before = project.tree();
    project.turn(
        r#"seq 2 31 >long; printf 'a\r\nc\r\n' >crlf; printf 'still no end' >open; rm gone empty
        chmod 755 run; echo y >>marked; echo y >a\ *; ln -sf open link; ln -sf long becomes_link
        mkdir new; echo x >new/file; : >new/empty; printf 'a\rc\n' >return"#,
    );
    project.turn("echo 32 >>long");
    let after = project.tree();
    project.world.write("all.patch", project.world.run("changes --patch").1);

    project.sh("git apply --reverse ../all.patch");
    // git takes the mode of a link that it replaces from that link.
    let without_link = |mut tree: super::Tree| {
        tree.remove(std::path::Path::new("becomes_link"));
        tree
    };
    assert_eq!(without_link(project.tree()), without_link(before));
    project.sh("rm becomes_link; echo x >becomes_link; git apply ../all.patch");
    assert_eq!(project.tree(), after);
}

#[test]
fn a_patch_masks_secrets_and_leaves_out_what_it_cannot_mask() {
    let project = Project::after("echo DATABASE=postgres-madeup-01 >.env");
    project.world.write("script", "echo \"token = 'ghp_madeup0123456789abcdefghijklmnopqrstuv'\"");
    project.turn(r"rm .env; sh ../script >config.py; printf 'madeup\0' >blob");
    let patch = project.world.run("changes --patch").1;
    assert!(!patch.contains("madeup"), "{patch}");
    assert!(patch.contains("-DATABASE=") && patch.contains("+token = "), "{patch}");
    assert!(patch.contains("# Left out, as it is not UTF-8 text or was pruned: blob"), "{patch}");
}

#[test]
fn a_secret_stays_masked_when_it_is_copied_out_of_its_file_or_into_a_name() {
    let project = Project::after(
        "printf 'DB_PASS=madeup-words\\nSTAGE=development\\n' >.env; echo 'h:1:d:me:madeup' >.pgpass",
    );
    project.world.write("script", ". ./.env; echo $DB_PASS $STAGE >notes; rm .pgpass");
    project.world.write("other", "touch ghp_madeup0123456789abcdefghijklmnopqrstuv");
    project.turn("sh ../script; sh ../other");
    let patch = project.world.run("changes --patch").1;
    assert!(!patch.contains("madeup") && patch.contains("+[masked] development"), "{patch}");
}

#[test]
fn a_patch_says_when_a_file_was_edited_between_the_agents_changes() {
    let project = Project::after("echo 1 >a");
    project.turn("echo 2 >>a");
    project.sh("echo mine >>a");
    project.turn("echo 3 >>a");
    assert!(project.world.run("changes --patch").1.starts_with("# Someone else edited"));
    project.world.write("last.patch", project.world.run("changes --patch --turn 2").1);
    assert_eq!(project.sh("git apply --reverse ../last.patch; cat a"), "1\n2\nmine\n");
}
