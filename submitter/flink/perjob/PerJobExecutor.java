import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.io.ObjectOutputStream;
import java.io.Writer;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.cache.DistributedCache.DistributedCacheEntry;
import org.apache.flink.api.dag.Pipeline;
import org.apache.flink.client.deployment.ClusterClientJobClientAdapter;
import org.apache.flink.client.deployment.executors.PipelineExecutorUtils;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.core.execution.PipelineExecutorFactory;
import org.apache.flink.runtime.jobgraph.JobGraph;

/**
 * Runs inside Flink's own command line, and hands each job of the user's main to bobbin, which deploys its cluster.
 *
 * <p>It writes job.graph and settings into the folder that bobbin.folder names, says so on standard error, and reads
 * "APPLICATION HOST PORT" from standard input. It uses only what Flink 1.14 to 1.20 have in common.
 */
public final class PerJobExecutor implements PipelineExecutorFactory, PipelineExecutor {
    private static final BufferedReader ANSWERS = new BufferedReader(new InputStreamReader(new FileInputStream(FileDescriptor.in)));

    @Override
    public String getName() {
        return "bobbin-per-job";
    }

    @Override
    public boolean isCompatibleWith(Configuration configuration) {
        return getName().equals(configuration.getString("execution.target", ""));
    }

    @Override
    public PipelineExecutor getExecutor(Configuration configuration) {
        return this;
    }

    @Override
    public CompletableFuture<JobClient> execute(Pipeline pipeline, Configuration configuration, ClassLoader loader) throws Exception {
        JobGraph graph = graphOf(pipeline, configuration, loader);
        String[] cluster = deploy(graph, configuration).split(" ");
        Configuration rest = new Configuration(configuration);
        rest.setString("high-availability", "NONE");
        rest.setString("high-availability.type", "NONE");
        rest.setString("jobmanager.rpc.address", cluster[1]);
        rest.setString("rest.address", cluster[1]);
        rest.setString("rest.port", cluster[2]);
        return CompletableFuture.completedFuture(new ClusterClientJobClientAdapter<String>(() -> {
            try {
                return new RestClusterClient<>(rest, cluster[0]);
            } catch (Exception e) {
                throw new IllegalStateException("cannot make a client of " + cluster[0], e);
            }
        }, graph.getJobID(), loader));
    }

    private static JobGraph graphOf(Object... arguments) throws Exception {
        for (Method method : PipelineExecutorUtils.class.getMethods()) {
            if (method.getName().equals("getJobGraph")) { // it takes the class loader only in later versions
                return (JobGraph) method.invoke(null, Arrays.copyOf(arguments, method.getParameterCount()));
            }
        }
        throw new NoSuchMethodException("PipelineExecutorUtils.getJobGraph");
    }

    private static synchronized String deploy(JobGraph graph, Configuration configuration) throws Exception {
        for (DistributedCacheEntry cached : graph.getUserArtifacts().values()) {
            if (!cached.filePath.contains("://") || cached.filePath.startsWith("file:")) {
                throw new UnsupportedOperationException("bobbin does not upload the cached file " + cached.filePath + "; put it on HDFS");
            }
        }
        graph.writeUserArtifactEntriesToConfiguration();
        Path folder = Paths.get(System.getProperty("bobbin.folder"));
        try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(folder.resolve("job.graph")))) {
            out.writeObject(graph);
        }
        try (Writer out = Files.newBufferedWriter(folder.resolve("settings"))) {
            for (Map.Entry<String, String> setting : configuration.toMap().entrySet()) {
                out.write(setting.getKey() + '\0' + setting.getValue() + '\0');
            }
        }
        new FileOutputStream(FileDescriptor.err).write("\0deploy\n".getBytes(StandardCharsets.UTF_8));
        return ANSWERS.readLine();
    }
}
