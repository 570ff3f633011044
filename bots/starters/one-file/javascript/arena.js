// The kit for a bot in one JavaScript file: `run` speaks the JSON lines, and calls your function for each turn.
const { spawn } = require("node:child_process");
const readline = require("node:readline");

// `cards` has the name of each card code, and `message` is the whole turn, as the referee sent it.
// A general game is not one of the five. Its moves have only a text and a kind.
function readTurn(message, { moves, cards } = { cards: [] }) {
  const { game, seat, seed, general, time_left_ms: timeLeftMs } = message;
  const parts = (text) => ({ text, kind: text.split(" ")[0] });
  const legal = message.legal_moves.map((number, index) => ({ number, ...(general ? parts(message.move_texts[index]) : moves[number]) }));
  const view = general ? JSON.parse(general.json) : message[game.replaceAll("-", "_")];
  const move = (number) => legal.find((each) => each.number === number);
  return { game, seat, seed, timeLeftMs, legal, view, cards, message, isGeneral: Boolean(general), move };
}

let engine, knownTurn;

// Sends `arena engine` a request about the turn, such as { ask: "search" }. The first call starts the engine.
// The manual's "Look ahead" page lists the requests.
async function ask(turn, request) {
  if (!engine) {
    const { stdin, stdout } = spawn("arena", ["engine"], { stdio: ["pipe", "pipe", "inherit"] });
    engine = { stdin, lines: readline.createInterface({ input: stdout })[Symbol.asyncIterator]() };
  }
  engine.stdin.write(`${JSON.stringify(turn === knownTurn ? request : { ...request, turn: turn.message })}\n`);
  knownTurn = turn;
  const answer = JSON.parse((await engine.lines.next()).value ?? '{"error": "it has ended"}');
  if (!answer.error) return answer;
  knownTurn = undefined; // It may be the turn that was refused.
  throw new Error(`arena engine: ${answer.error}`);
}

async function answer(choose, turn) {
  try {
    const move = await choose(turn);
    if (move?.number === undefined) throw new TypeError(`choose returned ${move}, not one of turn.legal`);
    return { move: move.number };
  } catch (error) {
    console.error(error);
    const line = /\bbot\.m?js:(\d+)/.exec(error?.stack)?.[1];
    return { error: line ? `${error} (bot.js:${line})` : String(error) };
  }
}

// An exception in `choose` costs that match alone.
async function run(choose) {
  // Answers get standard output to themselves, and whatever the bot prints goes to its log.
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  const send = (request) => new Promise((sent) => write(`${JSON.stringify(request)}\n`, sent));
  await send({ hello: { protocol_version: 1, batch_size: 256, any_game: true } });
  const catalogues = {};
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const { welcome, turns } = JSON.parse(line);
    for (const catalogue of welcome?.catalogues ?? []) catalogues[catalogue.game] = catalogue;
    for (const turn of turns) {
      await send({ answers: [{ turn_id: turn.id, ...(await answer(choose, readTurn(turn, catalogues[turn.game]))) }] });
    }
  }
  engine?.stdin.end();
}

module.exports = { ask, run };
