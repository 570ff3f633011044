package bot;

import arena_protocol.v1.Turn;
import com.google.gson.Gson;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;

/** Looking ahead: `arena engine` has the rules of the five games. The manual's "Look ahead" page lists its requests. */
final class Engine {
  private static final Gson GSON = new Gson();
  private static Process process;
  private static long knownTurn = -1;

  private Engine() {}

  /** Sends a request about the turn, such as Map.of("ask", "search"). The first call starts the engine. */
  static JsonObject ask(Turn turn, Map<String, ?> request) {
    Map<String, Object> fields = new HashMap<>(request);
    long id = turn.getId();
    if (id != knownTurn) fields.put("turn", HexFormat.of().formatHex(turn.toByteArray()));
    knownTurn = -1; // Until it has answered, since it may refuse the turn.
    JsonObject answer = GSON.fromJson(exchange(GSON.toJson(fields)), JsonObject.class);
    if (answer.has("error")) throw new IllegalArgumentException("arena engine: " + answer.get("error").getAsString());
    knownTurn = id;
    return answer;
  }

  private static String exchange(String line) {
    try {
      if (process == null) process = new ProcessBuilder("arena", "engine").redirectError(Redirect.INHERIT).start();
      process.outputWriter(StandardCharsets.UTF_8).append(line).append('\n').flush();
      return Objects.requireNonNull(process.inputReader().readLine(), "arena engine has ended");
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
