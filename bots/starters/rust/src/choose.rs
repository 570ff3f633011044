//! Your strategy. The files in proto/ explain every field, and `arena games GAME` gives the rules.
//! In a general game the catalogue is empty: read the `json` of `View::General`, and `turn.move_texts`.

use serde_json::json;

use crate::arena::{Catalogue, Turn, turn::View};
use crate::engine::ask;

const SIMS: i32 = 0; // Try 200: the bot then looks ahead, through `arena engine`.

/// In take-that, twists if it can, or else lays the card nearest to the row's last. Otherwise plays at random.
pub fn choose(turn: &Turn, catalogue: &Catalogue) -> i32 {
    if SIMS > 0 && !matches!(turn.view, Some(View::General(_))) {
        return ask(turn, json!({"ask": "search", "sims": SIMS}))["move"].as_i64().unwrap() as i32;
    }
    let parts = |number: i32| &catalogue.moves[number as usize];
    let of_kind = |kind: &'static str| turn.legal_moves.iter().copied().filter(move |&n| parts(n).kind == kind);
    if let Some(View::TakeThat(view)) = &turn.view
        && let Some(last) = view.row.last()
    {
        let nearest = of_kind("lay").min_by_key(|&number| (parts(number).card() - last).abs());
        if let Some(best) = of_kind("twist").next().or(nearest) {
            return best;
        }
    }
    turn.legal_moves[turn.seed as usize % turn.legal_moves.len()]
}
