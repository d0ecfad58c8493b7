package example;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A private HDFS and YARN for each test. It needs {@code bobbin} on PATH, and no Hadoop install. */
public final class Bobbin implements BeforeEachCallback, AfterEachCallback {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final List<String> flags;
  private Process process;
  private String url;

  /** Takes further flags of {@code bobbin up}, such as "--nodes", "2". */
  public Bobbin(String... flags) {
    this.flags = List.of(flags);
  }

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    ProcessBuilder up = new ProcessBuilder(
        "bobbin", "up", "--free-ports", "--json", "--until-stdin-closes", "--jars", dependencies());
    up.command().addAll(flags);
    up.environment().put("JAVA_HOME", System.getProperty("java.home"));
    process = up.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    String ready = new BufferedReader(new InputStreamReader(process.getInputStream(), StandardCharsets.UTF_8)).readLine();
    if (ready == null) {
      throw new IOException("bobbin did not start; its standard error says why");
    }
    url = JSON.readTree(ready).get("url").asText();
  }

  /** Closing the pipe stops the cluster. It also closes if this JVM dies. */
  @Override
  public void afterEach(ExtensionContext context) throws IOException, InterruptedException {
    if (process != null) {
      process.getOutputStream().close();
      process.waitFor();
    }
  }

  /** What a client needs to use the cluster. */
  public Configuration conf() throws IOException {
    Configuration conf = new Configuration();
    get("site").get("settings").fields().forEachRemaining(entry -> conf.set(entry.getKey(), entry.getValue().asText()));
    return conf;
  }

  /** What arrived with each application, oldest first. */
  public JsonNode submissions() throws IOException {
    return get("submissions").get("submissions");
  }

  private JsonNode get(String call) throws IOException {
    try (InputStream body = URI.create(url + "/bobbin/" + call).toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
      return JSON.readTree(body);
    }
  }

  /** The nodes get the jars that Maven resolved, but not the project's own classes: a job must ship those. */
  private static String dependencies() {
    Path project = Path.of("").toAbsolutePath().resolve("target");
    return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(entry -> entry.endsWith(".jar") && !Path.of(entry).startsWith(project))
        .collect(Collectors.joining(File.pathSeparator));
  }
}
