package dev.outfall.campaign;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Stands between the pipeline and a server, on loopback, and cuts a connection at a commit. */
final class Proxy implements Closeable {
  /** What the cut swallows. */
  enum Loss {
    COMMIT,
    REPLY
  }

  private record Order(Loss loss, CompletableFuture<String> proof) {}

  private final ServerSocket listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
  private final Supplier<Wire> wires;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private final Queue<Order> orders = new ConcurrentLinkedQueue<>();
  private final AtomicInteger refusals = new AtomicInteger();

  Proxy(Supplier<Wire> wires) throws IOException {
    this.wires = wires;
  }

  int port() {
    return listener.getLocalPort();
  }

  String address() {
    return listener.getInetAddress().getHostAddress() + ":" + port();
  }

  void forwardTo(int serverPort) {
    threads.execute(
        () -> {
          try {
            while (true) {
              Link link = new Link(listener.accept());
              threads.execute(() -> link.forwardRequests(serverPort));
            }
          } catch (IOException e) {
            // The proxy was closed.
          }
        });
  }

  /** Orders a cut at the next commit of rows. The result says what was lost, once it has been. */
  Future<String> lose(Loss loss) {
    Order order = new Order(loss, new CompletableFuture<>());
    orders.add(order);
    return order.proof();
  }

  /** Counts the connections that found the server down. */
  int refusals() {
    return refusals.get();
  }

  /** Cuts every connection, and forgets the orders. */
  void cutAll() {
    orders.clear();
    links.forEach(Link::cut);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    cutAll();
    threads.shutdown();
  }

  /** One client's connection, and its own to the server. */
  private final class Link {
    private record Awaited(Order order, String commit) {}

    private final Socket client;
    private final Socket server = new Socket();
    private final Wire wire = wires.get();
    private final AtomicReference<@Nullable Awaited> awaited = new AtomicReference<>();

    Link(Socket client) {
      this.client = client;
    }

    void forwardRequests(int serverPort) {
      links.add(this);
      try {
        server.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), serverPort));
        server.setTcpNoDelay(true);
        client.setTcpNoDelay(true);
        threads.execute(this::forwardReplies);
        DataInputStream requests =
            new DataInputStream(new BufferedInputStream(client.getInputStream()));
        byte[] message = wire.read(requests);
        while (letsPass(message)) {
          server.getOutputStream().write(message);
          message = wire.read(requests);
        }
      } catch (ConnectException e) {
        refusals.incrementAndGet();
      } catch (IOException e) {
        // One side has hung up, which the other learns from the cut.
      } finally {
        cut();
      }
    }

    private boolean letsPass(byte[] message) {
      Optional<String> commit = wire.commitIn(message);
      Order order = commit.isPresent() ? orders.poll() : null;
      if (order == null) {
        return true;
      } else if (order.loss() == Loss.COMMIT) {
        order.proof().complete("dropped " + commit.orElseThrow());
        return false;
      }
      awaited.set(new Awaited(order, commit.orElseThrow()));
      return true;
    }

    private void forwardReplies() {
      byte[] buffer = new byte[1 << 16];
      try {
        for (int length; (length = server.getInputStream().read(buffer)) > 0; ) {
          Awaited commit = awaited.get();
          if (commit != null) {
            if (wire.confirms(Arrays.copyOf(buffer, length))) {
              commit.order().proof().complete("dropped the server's yes to " + commit.commit());
            }
            break;
          }
          client.getOutputStream().write(buffer, 0, length);
        }
      } catch (IOException e) {
        // One side has hung up, which the other learns from the cut.
      } finally {
        cut();
        // Only a commit that worked counts, so the order waits for another.
        Awaited commit = awaited.get();
        if (commit != null && !commit.order().proof().isDone()) {
          orders.add(commit.order());
        }
      }
    }

    void cut() {
      links.remove(this);
      try (client;
          server) {
        // Closing is the cut.
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
