// The kit for a bot in one JavaScript file: `run` speaks the JSON lines, and calls your function for each turn.
const readline = require("node:readline");

// `cards` has the name of each card code, and `message` is the whole turn, as the referee sent it.
function readTurn(message, { moves, cards }) {
  const { game, seat, seed, time_left_ms: timeLeftMs } = message;
  const legal = message.legal_moves.map((number) => ({ number, ...moves[number] }));
  return { game, seat, seed, timeLeftMs, legal, view: message[game.replaceAll("-", "_")], cards, message };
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
  await send({ hello: { protocol_version: 1, batch_size: 256 } });
  const catalogues = {};
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const { welcome, turns } = JSON.parse(line);
    for (const catalogue of welcome?.catalogues ?? []) catalogues[catalogue.game] = catalogue;
    for (const turn of turns) {
      await send({ answers: [{ turn_id: turn.id, ...(await answer(choose, readTurn(turn, catalogues[turn.game]))) }] });
    }
  }
}

module.exports = { run };
