//! Looking ahead: `arena engine` has the rules of the five games. The manual's "Look ahead" page lists its requests.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};

use prost::Message;
use serde_json::Value;

use crate::arena::Turn;

struct Engine {
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
    known_turn: Option<i64>,
}

thread_local! {
    static ENGINE: RefCell<Engine> = RefCell::new({
        let started = Command::new("arena").arg("engine").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let child = started.expect("arena engine cannot be started");
        Engine { requests: child.stdin.unwrap(), answers: BufReader::new(child.stdout.unwrap()), known_turn: None }
    });
}

/// Sends a request about the turn, such as `json!({"ask": "search"})`. The first call starts the engine.
pub fn ask(turn: &Turn, mut request: Value) -> Value {
    ENGINE.with_borrow_mut(|engine| {
        // It is known only once the engine has answered, since it may refuse the turn.
        if engine.known_turn.take() != Some(turn.id) {
            request["turn"] = turn.encode_to_vec().iter().map(|byte| format!("{byte:02x}")).collect::<String>().into();
        }
        engine.requests.write_all(format!("{request}\n").as_bytes()).expect("arena engine has ended");
        let line = (&mut engine.answers).lines().next().expect("arena engine has ended").unwrap();
        let answer: Value = serde_json::from_str(&line).unwrap();
        if let Some(error) = answer["error"].as_str() {
            panic!("arena engine: {error}");
        }
        engine.known_turn = Some(turn.id);
        answer
    })
}
