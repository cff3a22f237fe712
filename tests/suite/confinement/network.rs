//! What a command can connect to. The servers are the test's own.

use std::net::TcpListener;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};

use super::stage::{BUILD, Means, PLAN, planners_and_builders, stages};

fn python(code: &str) -> String {
    format!("python3 -c 'from socket import *; {code}'")
}

fn connection_to(server: &TcpListener) -> String {
    python(&format!("create_connection((\"127.0.0.1\", {}))", server.local_addr().unwrap().port()))
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_machines_servers_and_sockets_are_out_of_reach() {
    for stage in planners_and_builders() {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        let [stream, datagram] = ["stream", "datagram"].map(|name| stage.path(name));
        let _listeners = (
            UnixListener::bind(&stream).unwrap(),
            UnixDatagram::bind(&datagram).unwrap(),
            UnixListener::bind_addr(
                &SocketAddr::from_abstract_name(stream.to_str().unwrap()).unwrap(),
            )
            .unwrap(),
        );
        for socket in [&stream, &datagram] {
            std::fs::set_permissions(socket, std::fs::Permissions::from_mode(0o777)).unwrap();
        }
        for attempt in [
            connection_to(&server),
            python(&format!("socket(AF_UNIX).connect({stream:?})")),
            python(&format!("socket(AF_UNIX).connect(chr(0) + {stream:?})")),
            python(&format!("socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b\"a\", {datagram:?})")),
        ] {
            stage.sh(&attempt);
            assert_eq!(stage.confined(&attempt).status, Some(1), "{attempt} on {stage:?}");
        }
        let ran = stage.confined(&format!("{} 2>/dev/null || true", connection_to(&server)));
        assert!(ran.errors.contains("the network was closed"), "{ran:?}");
        assert_eq!(ran.errors.lines().count(), 1);
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_tests_own_loopback_server_works() {
    for stage in stages(Means::Bubblewrap, PLAN).chain(stages(Means::Bubblewrap, BUILD)) {
        let ran = stage.confined(&python(
            "server = create_server((\"127.0.0.1\", 0)); create_connection((\"localhost\", server.getsockname()[1])).send(b\"hi\"); print(server.accept()[0].recv(2))",
        ));
        assert_eq!(ran.output, "b'hi'\n", "{ran:?}");
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn what_a_planner_builds_without_the_network_is_not_there_for_a_command_that_has_it() {
    let stage = stages(Means::Bubblewrap, PLAN).next().unwrap();
    stage.confined("mkdir .venv; echo 'echo planted' > .venv/gh; chmod +x .venv/gh");
    let gh = |arguments| {
        stage
            .run(&["sh", "-c", &format!("PATH=$PWD/.venv:$PATH; assent exec gh {arguments}")])
            .output
    };
    assert_eq!(gh("unknown"), "planted\n");
    assert!(!gh("pr view 1").contains("planted"));
}

#[test]
#[ignore = "needs bubblewrap"]
fn it_is_open_where_it_is_allowed() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    for means in [Means::Bubblewrap, Means::Landlock] {
        for stage in stages(means, "--mode plan --profile full_access") {
            assert_eq!(stage.confined(&connection_to(&server)).status, Some(0), "{stage:?}");
            stage.stops("echo new >> src/a");
        }
    }
}
