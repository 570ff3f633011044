//! The kit for a bot in one Rust file: `run` speaks the JSON lines, and calls your function for each turn.
#![allow(dead_code)]

use std::collections::BTreeMap;
use std::io::{BufRead, Write};
use std::iter::Peekable;
use std::os::unix::io::FromRawFd;
use std::panic::{self, AssertUnwindSafe};
use std::str::Chars;
use std::sync::Mutex;

/// A number that the move does not name is -1.
#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    pub number: i64,
    pub text: String,
    pub kind: String,
    pub card: i64,
    pub value: i64,
    pub position: i64,
    pub seat: i64,
}

pub struct Turn<'a> {
    pub game: &'a str,
    pub seat: usize,
    pub seed: usize,
    pub time_left_ms: i64,
    pub legal: Vec<Move>,
    pub view: &'a Json,
    /// The name of each card code.
    pub cards: &'a Json,
    /// The whole turn, as the referee sent it.
    pub message: &'a Json,
}

/// As much JSON as the arena's messages need. True is 1 and false is 0. A method that does not suit the value panics.
#[derive(Clone, Debug)]
pub enum Json {
    Number(i64),
    Text(String),
    List(Vec<Json>),
    Object(BTreeMap<String, Json>),
}

impl Json {
    pub fn get(&self, key: &str) -> Option<&Json> {
        if let Json::Object(fields) = self { fields.get(key) } else { None }
    }

    #[track_caller]
    pub fn number(&self) -> i64 {
        if let Json::Number(number) = self { *number } else { panic!("{self:?} is not a number") }
    }

    #[track_caller]
    pub fn text(&self) -> &str {
        if let Json::Text(text) = self { text } else { panic!("{self:?} is not text") }
    }

    #[track_caller]
    pub fn items(&self) -> &[Json] {
        if let Json::List(items) = self { items } else { panic!("{self:?} is not a list") }
    }

    #[track_caller]
    pub fn numbers(&self) -> Vec<i64> {
        self.items().iter().map(Json::number).collect()
    }

    /// The referee writes no space outside of text. Only a fault's message can hold escaped letters; they stay so.
    fn read(rest: &mut Peekable<Chars>) -> Json {
        let skip = |rest: &mut Peekable<Chars>, wanted| rest.next_if_eq(&wanted).is_some();
        if skip(rest, '"') {
            let mut text = String::new();
            while !skip(rest, '"') {
                if skip(rest, '\\') && rest.peek().unwrap().is_alphabetic() {
                    text.push('\\');
                }
                text.push(rest.next().unwrap());
            }
            Json::Text(text)
        } else if skip(rest, '[') {
            let mut items = Vec::new();
            while !skip(rest, ']') {
                items.push(Json::read(rest));
                skip(rest, ',');
            }
            Json::List(items)
        } else if skip(rest, '{') {
            let mut fields = BTreeMap::new();
            while !skip(rest, '}') {
                let key = Json::read(rest).text().to_owned();
                skip(rest, ':');
                fields.insert(key, Json::read(rest));
                skip(rest, ',');
            }
            Json::Object(fields)
        } else {
            let word: String = std::iter::from_fn(|| rest.next_if(|letter| !",]}".contains(*letter))).collect();
            Json::Number(word.parse().unwrap_or((word == "true") as i64))
        }
    }
}

impl std::ops::Index<&str> for Json {
    type Output = Json;

    #[track_caller]
    fn index(&self, key: &str) -> &Json {
        match self.get(key) {
            Some(value) => value,
            None => panic!("there is no key {key:?}"),
        }
    }
}

extern "C" {
    fn dup(descriptor: i32) -> i32;
    fn dup2(descriptor: i32, replaced: i32) -> i32;
}

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

/// Plays until the referee hangs up. A panic in `choose` costs that match alone.
pub fn run(mut choose: impl FnMut(&Turn) -> Move) {
    // Answers get standard output to themselves, and whatever the bot prints goes to its log.
    let mut answers = unsafe { std::fs::File::from_raw_fd(dup(1)) };
    unsafe { dup2(2, 1) };
    let mut send = |line: String| answers.write_all((line + "\n").as_bytes()).unwrap();
    panic::set_hook(Box::new(|cause| {
        eprintln!("{cause}");
        *LAST_PANIC.lock().unwrap() = cause.to_string().replace('\n', " ");
    }));
    send(r#"{"hello":{"protocol_version":1,"batch_size":256}}"#.to_owned());
    let mut catalogues = BTreeMap::new();
    for line in std::io::stdin().lock().lines() {
        let response = Json::read(&mut line.unwrap().chars().peekable());
        for catalogue in response.get("welcome").map_or(&[][..], |welcome| welcome["catalogues"].items()) {
            catalogues.insert(catalogue["game"].text().to_owned(), catalogue.clone());
        }
        for message in response["turns"].items() {
            let turn = read_turn(message, &catalogues[message["game"].text()]);
            let answer = match panic::catch_unwind(AssertUnwindSafe(|| choose(&turn))) {
                Ok(chosen) => format!(r#""move":{}"#, chosen.number),
                Err(_) => format!(r#""error":"{}""#, escaped(&LAST_PANIC.lock().unwrap())),
            };
            send(format!(r#"{{"answers":[{{"turn_id":{},{answer}}}]}}"#, message["id"].number()));
        }
    }
}

fn escaped(text: &str) -> String {
    text.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect()
}

fn read_turn<'a>(message: &'a Json, catalogue: &'a Json) -> Turn<'a> {
    let read_move = |number: i64| {
        let fields = &catalogue["moves"].items()[number as usize];
        let field = |key| fields.get(key).map_or(-1, Json::number);
        Move {
            number,
            text: fields["text"].text().to_owned(),
            kind: fields["kind"].text().to_owned(),
            card: field("card"),
            value: field("value"),
            position: field("position"),
            seat: field("seat"),
        }
    };
    let game = message["game"].text();
    Turn {
        game,
        seat: message["seat"].number() as usize,
        seed: message["seed"].number() as usize,
        time_left_ms: message["time_left_ms"].number(),
        legal: message["legal_moves"].numbers().into_iter().map(read_move).collect(),
        view: &message[game.replace('-', "_").as_str()],
        cards: &catalogue["cards"],
        message,
    }
}
