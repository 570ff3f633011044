package arena;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The kit for a bot in one Java file: `run` speaks the JSON lines, and calls your function for each turn. */
public final class Arena {
  private Arena() {}

  /** An exception in `choose` costs that match alone. */
  public static void run(Function<Turn, Move> choose) {
    // Answers get standard output to themselves, and whatever the bot prints goes to its log.
    PrintStream answers = new PrintStream(System.out, true);
    System.setOut(System.err);
    answers.println("{\"hello\":{\"protocol_version\":1,\"batch_size\":256,\"any_game\":true}}");
    Map<String, Json> catalogues = new HashMap<>();
    Iterable<String> lines = new BufferedReader(new InputStreamReader(System.in)).lines()::iterator;
    for (String line : lines) {
      Json response = Json.parse(line);
      if (response.has("welcome")) {
        response.get("welcome").get("catalogues").items().forEach(each -> catalogues.put(each.get("game").text(), each));
      }
      for (Json turn : response.get("turns").items()) {
        String answer;
        try {
          answer = "\"move\":" + choose.apply(readTurn(turn, catalogues.get(turn.get("game").text()))).number();
        } catch (RuntimeException | StackOverflowError | AssertionError error) {
          error.printStackTrace();
          answer = "\"error\":" + Json.write(error + where(error));
        }
        answers.println("{\"answers\":[{\"turn_id\":" + turn.get("id") + "," + answer + "}]}");
      }
    }
  }

  /** The innermost line that is the bot's own. */
  private static String where(Throwable error) {
    for (StackTraceElement frame : error.getStackTrace()) {
      if (frame.getModuleName() == null && !frame.getClassName().startsWith("arena.")) {
        return " (" + frame.getFileName() + ":" + frame.getLineNumber() + ")";
      }
    }
    return "";
  }

  private static Turn readTurn(Json turn, Json catalogue) {
    boolean isGeneral = turn.has("general");
    List<Move> legal = new ArrayList<>();
    for (int number : turn.get("legal_moves").numbers()) {
      if (isGeneral) {
        String text = turn.get("move_texts").get(legal.size()).text();
        legal.add(new Move(number, text, text.split(" ")[0], -1, -1, -1, -1));
        continue;
      }
      Json move = catalogue.get("moves").get(number);
      legal.add(new Move(number, move.get("text").text(), move.get("kind").text(),
          field(move, "card"), field(move, "value"), field(move, "position"), field(move, "seat")));
    }
    String game = turn.get("game").text();
    Json view = isGeneral ? Json.parse(turn.get("general").get("json").text()) : turn.get(game.replace('-', '_'));
    return new Turn(game, turn.get("seat").number(), turn.get("seed").longNumber(),
        turn.get("time_left_ms").longNumber(), legal, view, isGeneral ? Json.parse("[]") : catalogue.get("cards"), turn);
  }

  private static int field(Json move, String key) {
    return move.has(key) ? move.get(key).number() : -1;
  }
}
