import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.streaming.StreamJob;
import org.apache.hadoop.util.ToolRunner;

/**
 * Runs many streaming jobs on LocalJobRunner in one JVM. Each line of the given file has, URL-encoded, the name of a
 * report and the arguments of a job. The report gets the exit status, and then a line for each counter.
 */
public class RunJobs {
  public static void main(String[] args) throws Exception {
    Thread.currentThread().setContextClassLoader(RunJobs.class.getClassLoader());
    org.apache.log4j.Logger.getRootLogger().setLevel(org.apache.log4j.Level.WARN);
    org.apache.log4j.Logger.getLogger("org.apache.hadoop.metrics2").setLevel(org.apache.log4j.Level.ERROR);
    var quick = new Configuration();
    quick.set("fs.file.impl", QuickFiles.class.getName());
    FileSystem.getLocal(quick); // for callers that have no job at hand
    var pool = Executors.newFixedThreadPool(2 * Runtime.getRuntime().availableProcessors());
    for (String line : Files.readAllLines(java.nio.file.Path.of(args[0]))) {
      String[] words = Arrays.stream(line.split(" ")).map(w -> URLDecoder.decode(w, StandardCharsets.UTF_8)).toArray(String[]::new);
      pool.submit(() -> Files.writeString(java.nio.file.Path.of(words[0]), new Job().report(Arrays.copyOfRange(words, 1, words.length))));
    }
    pool.shutdown();
    pool.awaitTermination(1, TimeUnit.HOURS);
    System.exit(0);
  }

  static class Job extends StreamJob {
    @Override
    protected String packageJobJar() {
      return null;
    }

    String report(String[] args) {
      try {
        var conf = new Configuration();
        conf.set("fs.file.impl", QuickFiles.class.getName());
        conf.set("fs.file.impl.disable.cache", "true"); // each job has its own block size
        conf.set("mapreduce.client.progressmonitor.pollinterval", "10");
        conf.set("mapreduce.client.completion.pollinterval", "10");
        int status = ToolRunner.run(conf, this, args);
        var text = new StringBuilder(status + "\n");
        for (Counters.Group group : status == 0 ? running_.getCounters() : new Counters()) {
          for (Counters.Counter counter : group) {
            text.append(group.getName() + " " + counter.getName() + " " + counter.getValue() + "\n");
          }
        }
        return text.toString();
      } catch (Exception e) {
        e.printStackTrace();
        return "-1\n";
      }
    }
  }

  public static class QuickFiles extends LocalFileSystem {
    public QuickFiles() {
      super(new QuickRawFiles());
    }
  }

  /** Without its native library, Hadoop starts a process whenever it sets or reads a file's mode. */
  public static class QuickRawFiles extends RawLocalFileSystem {
    @Override
    public void setPermission(Path path, FsPermission permission) {}

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
      FileStatus s = super.getFileStatus(path);
      String user = UserGroupInformation.getCurrentUser().getShortUserName();
      return new FileStatus(s.getLen(), s.isDirectory(), 1, s.getBlockSize(), s.getModificationTime(), 0,
          new FsPermission((short) 0700), user, user, s.getPath());
    }
  }
}
