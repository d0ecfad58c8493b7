import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.util.ToolRunner;

/** Runs each line of a file as the tab-separated arguments of `hadoop fs`, all in one JVM. */
public class Shell {
  public static void main(String[] args) throws Exception {
    int number = 0;
    for (String line : Files.readAllLines(Path.of(args[0]))) {
      String prefix = args[1] + "/" + number++;
      try (PrintStream out = new PrintStream(prefix + ".out", "UTF-8");
          PrintStream err = new PrintStream(prefix + ".err", "UTF-8")) {
        System.setOut(out);
        System.setErr(err);
        int status = ToolRunner.run(new Configuration(), new FsShell(), line.split("\t"));
        Files.writeString(Path.of(prefix + ".status"), String.valueOf(status & 255));
      }
      FileSystem.closeAll();
    }
  }
}
