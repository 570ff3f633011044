package bot;

import arena_protocol.v1.Answer;
import arena_protocol.v1.Catalogue;
import arena_protocol.v1.Hello;
import arena_protocol.v1.PlayRequest;
import arena_protocol.v1.PlayResponse;
import arena_protocol.v1.PlayServiceGrpc;
import arena_protocol.v1.Turn;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.StreamObserver;
import io.netty.channel.ChannelOption;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.UnixDomainSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The connection to the referee. Your strategy goes in Strategy.java. */
public final class Connection implements StreamObserver<PlayResponse> {
  private final Map<String, Catalogue> catalogues = new HashMap<>();
  private final CompletableFuture<Integer> exitStatus = new CompletableFuture<>();
  private volatile StreamObserver<PlayRequest> requests;

  public static void main(String[] arguments) {
    String address = System.getenv("ARENA_BOT_ADDRESS");
    if (address == null) {
      System.err.println("ARENA_BOT_ADDRESS is not set, because the arena starts its bots. Try: arena check .");
      System.exit(2);
    }
    System.exit(new Connection().play(open(address), System.getenv("ARENA_BOT_TOKEN")));
  }

  private static ManagedChannel open(String address) {
    if (!address.startsWith("unix://")) {
      return NettyChannelBuilder.forTarget(address).proxyDetector(target -> null).usePlaintext().build();
    }
    return NettyChannelBuilder.forAddress(UnixDomainSocketAddress.of(address.substring("unix://".length())))
        .channelType(NioDomainSocketChannel.class, UnixDomainSocketAddress.class)
        .eventLoopGroup(new NioEventLoopGroup(1))
        .withOption(ChannelOption.SO_KEEPALIVE, null)
        .overrideAuthority("localhost")
        .usePlaintext()
        .build();
  }

  private int play(ManagedChannel channel, String token) {
    Metadata headers = new Metadata();
    headers.put(Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER), "Bearer " + token);
    requests =
        PlayServiceGrpc.newStub(channel).withInterceptors(MetadataUtils.newAttachHeadersInterceptor(headers)).play(this);
    Hello.Builder hello = Hello.newBuilder().setProtocolVersion(1).setBatchSize(256).setAnyGame(true);
    requests.onNext(PlayRequest.newBuilder().setHello(hello).build());
    return exitStatus.join();
  }

  @Override
  public void onNext(PlayResponse response) {
    for (Catalogue catalogue : response.getWelcome().getCataloguesList()) {
      catalogues.put(catalogue.getGame(), catalogue);
    }
    // The clock gains time with each answer, so none waits for the rest of its batch.
    for (Turn turn : response.getTurnsList()) {
      requests.onNext(PlayRequest.newBuilder().addAnswers(answer(turn)).build());
    }
  }

  /** Reports an exception in {@code choose} as an error, which costs that match alone. */
  private Answer answer(Turn turn) {
    Answer.Builder answer = Answer.newBuilder().setTurnId(turn.getId());
    try {
      Catalogue catalogue = catalogues.getOrDefault(turn.getGame(), Catalogue.getDefaultInstance());
      return answer.setMove(Strategy.choose(turn, catalogue)).build();
    } catch (RuntimeException error) {
      StringWriter trace = new StringWriter();
      error.printStackTrace(new PrintWriter(trace));
      System.err.print(trace);
      return answer.setError(trace.toString() + error).build(); // the last line is the summary
    }
  }

  @Override
  public void onError(Throwable error) {
    error.printStackTrace();
    exitStatus.complete(1);
  }

  @Override
  public void onCompleted() {
    exitStatus.complete(0);
  }
}
