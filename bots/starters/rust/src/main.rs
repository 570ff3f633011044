//! The connection to the referee. Your strategy goes in choose.rs.

mod choose;
mod engine;

#[allow(dead_code, clippy::all)]
mod arena {
    tonic::include_proto!("arena_protocol.v1");
}

use std::collections::HashMap;
use std::error::Error;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{env, mem, panic, process};

use arena::play_service_client::PlayServiceClient;
use arena::{Answer, Catalogue, Hello, PlayRequest, Turn};
use tokio::sync::mpsc::UnboundedSender;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::transport::Endpoint;

fn main() -> Result<(), Box<dyn Error>> {
    let Ok(address) = env::var("ARENA_BOT_ADDRESS") else {
        eprintln!("ARENA_BOT_ADDRESS is not set, because the arena starts its bots. Try: arena check .");
        process::exit(2);
    };
    // One thread carries messages while this one thinks.
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    runtime.block_on(play(address, env::var("ARENA_BOT_TOKEN").unwrap_or_default()))
}

async fn play(address: String, token: String) -> Result<(), Box<dyn Error>> {
    let uri = if address.starts_with("unix:") { address } else { format!("http://{address}") };
    let mut client = PlayServiceClient::new(Endpoint::from_shared(uri)?.connect().await?);

    let (outbox, requests) = tokio::sync::mpsc::unbounded_channel();
    let hello = Hello { protocol_version: 1, batch_size: 1024, any_game: true, ..Default::default() };
    outbox.send(PlayRequest { hello: Some(hello), ..Default::default() })?;
    let mut call = tonic::Request::new(UnboundedReceiverStream::new(requests));
    call.metadata_mut().insert("authorization", format!("Bearer {token}").parse()?);
    let mut responses = client.play(call).await?.into_inner();

    let mut catalogues = HashMap::new();
    while let Some(response) = responses.message().await? {
        for catalogue in response.welcome.unwrap_or_default().catalogues {
            catalogues.insert(catalogue.game.clone(), catalogue);
        }
        // A message costs more than a quick move, so answers are gathered. The clock gains time with each one that
        // arrives, so none is held for more than 50 ms.
        let answers = Arc::new(Mutex::new(Vec::new()));
        let meanwhile = tokio::spawn(keep_sending(answers.clone(), outbox.clone()));
        for turn in &response.turns {
            let made = answer(turn, catalogues.get(&turn.game).unwrap_or(&Catalogue::default()));
            answers.lock().unwrap().push(made);
        }
        send(&answers, &outbox);
        meanwhile.abort();
    }
    Ok(())
}

async fn keep_sending(answers: Arc<Mutex<Vec<Answer>>>, outbox: UnboundedSender<PlayRequest>) {
    loop {
        tokio::time::sleep(Duration::from_millis(50)).await;
        send(&answers, &outbox);
    }
}

fn send(answers: &Mutex<Vec<Answer>>, outbox: &UnboundedSender<PlayRequest>) {
    let answers = mem::take(&mut *answers.lock().unwrap());
    if !answers.is_empty() {
        // A failed send needs no handling: the next read gives the reason.
        let _ = outbox.send(PlayRequest { answers, ..Default::default() });
    }
}

/// Reports a panic in `choose` as an error, which costs that match alone.
fn answer(turn: &Turn, catalogue: &Catalogue) -> Answer {
    match panic::catch_unwind(|| choose::choose(turn, catalogue)) {
        Ok(chosen) => Answer { turn_id: turn.id, r#move: Some(chosen), ..Default::default() },
        Err(cause) => {
            let text = cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref::<&str>().copied());
            let error = Some(format!("panic: {:.700}", text.unwrap_or("no message")));
            Answer { turn_id: turn.id, error, ..Default::default() }
        }
    }
}
