mod arena;
use arena::{Move, Turn};

// A Turn has game, seat, seed, legal (the moves to choose from) and view (all that your seat knows).
// A Move has text, kind, card, value, position and seat; a number that it lacks is -1.
// To see a view: println!("{}", turn.view);

const SIMS: i32 = 0; // Try 200: the bot then looks ahead, through `arena engine`.

/// In take-that, twists if it can, or else lays the card nearest to the row's last. Otherwise plays at random.
fn choose(turn: &Turn) -> Move {
    if SIMS > 0 && !turn.is_general {
        let answer = arena::ask(turn, &format!(r#"{{"ask": "search", "sims": {SIMS}}}"#));
        return turn.numbered(answer["move"].number());
    }
    let mut best = &turn.legal[turn.seed % turn.legal.len()];
    if turn.game == "take-that" {
        if let Some(last) = turn.view["row"].numbers().last() {
            let twist = turn.legal.iter().find(|each| each.kind == "twist");
            let lays = turn.legal.iter().filter(|each| each.kind == "lay");
            best = twist.or(lays.min_by_key(|each| (each.card - last).abs())).unwrap_or(best);
        }
    }
    best.clone()
}

fn main() {
    arena::run(choose);
}
