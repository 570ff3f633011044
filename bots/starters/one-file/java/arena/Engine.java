package arena;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Looking ahead: `arena engine` has the rules of the five games. The manual's "Look ahead" page lists its requests. */
public final class Engine {
  private static Process process;
  private static long knownTurn = -1;

  private Engine() {}

  /** Sends a request about the turn, such as Map.of("ask", "search"). The first call starts the engine. */
  public static Json ask(Turn turn, Map<String, ?> request) {
    Map<String, Object> fields = new HashMap<>(request);
    long id = turn.message().get("id").longNumber();
    if (id != knownTurn) fields.put("turn", turn.message());
    knownTurn = -1; // Until it has answered, since it may refuse the turn.
    Json answer = Json.parse(exchange(Json.write(fields)));
    if (answer.has("error")) throw new IllegalArgumentException("arena engine: " + answer.get("error").text());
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
