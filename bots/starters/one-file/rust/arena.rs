//! The kit for a bot in one Rust file: `run` speaks the JSON lines, and calls your function for each turn.
#![allow(dead_code)]

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::io::{BufRead, BufReader, Write};
use std::iter::Peekable;
use std::os::unix::io::FromRawFd;
use std::panic::{self, AssertUnwindSafe};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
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
    /// Whether the game is not one of the five. A move then has only a text and a kind.
    pub is_general: bool,
}

impl Turn<'_> {
    /// The legal move with this number.
    #[track_caller]
    pub fn numbered(&self, number: i64) -> Move {
        self.legal.iter().find(|each| each.number == number).expect("no legal move has this number").clone()
    }
}

/// As much JSON as the arena's messages need. A method that does not suit the value panics.
#[derive(Clone, Debug)]
pub enum Json {
    Null,
    Bool(bool),
    Number(i64),
    Real(f64),
    Text(String),
    List(Vec<Json>),
    Object(BTreeMap<String, Json>),
}

impl Json {
    pub fn get(&self, key: &str) -> Option<&Json> {
        if let Json::Object(fields) = self { fields.get(key) } else { None }
    }

    /// True is 1 and false is 0.
    #[track_caller]
    pub fn number(&self) -> i64 {
        match *self {
            Json::Number(number) => number,
            Json::Bool(truth) => truth as i64,
            _ => panic!("{self} is not a whole number"),
        }
    }

    #[track_caller]
    pub fn real(&self) -> f64 {
        if let Json::Real(real) = self { *real } else { self.number() as f64 }
    }

    #[track_caller]
    pub fn text(&self) -> &str {
        if let Json::Text(text) = self { text } else { panic!("{self} is not text") }
    }

    #[track_caller]
    pub fn items(&self) -> &[Json] {
        if let Json::List(items) = self { items } else { panic!("{self} is not a list") }
    }

    #[track_caller]
    pub fn numbers(&self) -> Vec<i64> {
        self.items().iter().map(Json::number).collect()
    }

    fn parse(text: &str) -> Json {
        Json::read(&mut text.chars().peekable())
    }

    /// The referee writes no space outside of text.
    fn read(rest: &mut Peekable<Chars>) -> Json {
        let skip = |rest: &mut Peekable<Chars>, wanted| rest.next_if_eq(&wanted).is_some();
        if skip(rest, '"') {
            let mut units = Vec::new();
            while !skip(rest, '"') {
                if !skip(rest, '\\') {
                    units.extend_from_slice(rest.next().unwrap().encode_utf16(&mut [0; 2]));
                } else if skip(rest, 'u') {
                    units.push(u16::from_str_radix(&rest.take(4).collect::<String>(), 16).unwrap());
                } else {
                    let letter = rest.next().unwrap();
                    units.push("bfnrt".find(letter).map_or(letter as u16, |place| [8, 12, 10, 13, 9][place]));
                }
            }
            Json::Text(String::from_utf16_lossy(&units))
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
            let number = word.parse().map(Json::Number).or_else(|_| word.parse().map(Json::Real));
            number.or_else(|_| word.parse().map(Json::Bool)).unwrap_or(Json::Null)
        }
    }
}

impl fmt::Display for Json {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Json::Null => write!(out, "null"),
            Json::Bool(truth) => write!(out, "{truth}"),
            Json::Number(number) => write!(out, "{number}"),
            Json::Real(real) => write!(out, "{real:?}"),
            Json::Text(text) => write!(out, "{}", quoted(text)),
            Json::List(items) => write!(out, "[{}]", items.iter().map(Json::to_string).collect::<Vec<_>>().join(", ")),
            Json::Object(fields) => {
                let pairs: Vec<_> = fields.iter().map(|(key, value)| format!("{}: {value}", quoted(key))).collect();
                write!(out, "{{{}}}", pairs.join(", "))
            }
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
    send(r#"{"hello":{"protocol_version":1,"batch_size":256,"any_game":true}}"#.to_owned());
    let mut catalogues = BTreeMap::new();
    for line in std::io::stdin().lock().lines() {
        let response = Json::parse(&line.unwrap());
        for catalogue in response.get("welcome").map_or(&[][..], |welcome| welcome["catalogues"].items()) {
            catalogues.insert(catalogue["game"].text().to_owned(), catalogue.clone());
        }
        for message in response["turns"].items() {
            let general_view = message.get("general").map(|general| Json::parse(general["json"].text()));
            let turn = read_turn(message, catalogues.get(message["game"].text()), general_view.as_ref());
            let answer = match panic::catch_unwind(AssertUnwindSafe(|| choose(&turn))) {
                Ok(chosen) => format!(r#""move":{}"#, chosen.number),
                Err(_) => format!(r#""error":{}"#, quoted(&LAST_PANIC.lock().unwrap())),
            };
            send(format!(r#"{{"answers":[{{"turn_id":{},{answer}}}]}}"#, message["id"].number()));
        }
    }
}

fn quoted(text: &str) -> String {
    let needs_escape = |letter: char| letter < ' ' || letter == '"' || letter == '\\';
    let written = |letter| if needs_escape(letter) { format!("\\u{:04x}", letter as u32) } else { letter.to_string() };
    format!("\"{}\"", text.chars().map(written).collect::<String>())
}

static NO_CARDS: Json = Json::List(Vec::new());

/// A general game has a view of its own, and no catalogue.
fn read_turn<'a>(message: &'a Json, catalogue: Option<&'a Json>, general_view: Option<&'a Json>) -> Turn<'a> {
    let read_move = |(index, number): (usize, i64)| {
        let fields = catalogue.map(|catalogue| &catalogue["moves"].items()[number as usize]);
        let field = |key| fields.and_then(|fields| fields.get(key));
        let part = |key| field(key).map_or(-1, Json::number);
        let text = field("text").unwrap_or_else(|| &message["move_texts"].items()[index]).text();
        Move {
            number,
            text: text.to_owned(),
            kind: field("kind").map_or(text.split(' ').next().unwrap(), Json::text).to_owned(),
            card: part("card"),
            value: part("value"),
            position: part("position"),
            seat: part("seat"),
        }
    };
    let game = message["game"].text();
    Turn {
        game,
        seat: message["seat"].number() as usize,
        seed: message["seed"].number() as usize,
        time_left_ms: message["time_left_ms"].number(),
        legal: message["legal_moves"].numbers().into_iter().enumerate().map(read_move).collect(),
        view: general_view.unwrap_or_else(|| &message[game.replace('-', "_").as_str()]),
        cards: catalogue.map_or(&NO_CARDS, |catalogue| &catalogue["cards"]),
        message,
        is_general: general_view.is_some(),
    }
}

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

/// Sends `arena engine` a request about the turn, such as `r#"{"ask": "search"}"#`. The first call starts the engine.
/// The manual's "Look ahead" page lists the requests.
#[track_caller]
pub fn ask(turn: &Turn, request: &str) -> Json {
    let answer = ENGINE.with(|engine| {
        let (engine, id) = (&mut *engine.borrow_mut(), turn.message["id"].number());
        let mut line = request.replace('\n', " ") + "\n";
        if engine.known_turn != Some(id) {
            line = line.replacen('{', &format!(r#"{{"turn": {}, "#, turn.message), 1);
        }
        engine.requests.write_all(line.as_bytes()).expect("arena engine has ended");
        let answer = Json::parse(&(&mut engine.answers).lines().next().expect("arena engine has ended").unwrap());
        // After an error, it may be the turn that was refused.
        engine.known_turn = answer.get("error").is_none().then_some(id);
        answer
    });
    if let Some(error) = answer.get("error") {
        panic!("arena engine: {}", error.text());
    }
    answer
}
