import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.conf.Configuration;

/** Writes the sorted tables of hadoop/conf from the installed Hadoop: hadoop scripts/ConfTables.java hadoop/conf */
public class ConfTables {
  public static void main(String[] args) throws Exception {
    new org.apache.hadoop.mapred.JobConf(); // these register their deprecated keys
    new org.apache.hadoop.yarn.conf.YarnConfiguration();
    org.apache.hadoop.hdfs.HdfsConfiguration.init();
    write(Path.of(args[0], "defaults.tsv"), defaults());

    Object context = ((AtomicReference<?>) field(Configuration.class, null, "deprecationContext")).get();
    Map<String, String> deprecated = new TreeMap<>(), formerly = new TreeMap<>();
    for (var old : new TreeMap<>((Map<String, ?>) field(context.getClass(), context, "deprecatedKeyMap")).entrySet()) {
      String[] successors = (String[]) field(old.getValue().getClass(), old.getValue(), "newKeys");
      deprecated.put(old.getKey(), String.join(",", successors));
      for (String key : successors) formerly.merge(key, old.getKey(), (a, b) -> a + "," + b);
    }
    write(Path.of(args[0], "deprecated.tsv"), deprecated);
    write(Path.of(args[0], "formerly.tsv"), formerly);
  }

  /** Per key: the initials of the files that give it a value, "!" if it is final, and the last value. */
  static Map<String, String> defaults() {
    Map<String, String> files = new TreeMap<>(), rows = new TreeMap<>();
    for (String family : List.of("core", "mapred", "yarn", "hdfs")) {
      Configuration conf = new Configuration(false);
      conf.addResource(family + "-default.xml");
      for (var property : conf) {
        String key = property.getKey(), value = property.getValue();
        String marks = files.merge(key, family.substring(0, 1), String::concat);
        if (conf.getFinalParameters().contains(key)) marks += "!";
        rows.put(key, marks + "\t" + value.replace("\n", "␊"));
      }
    }
    return rows;
  }

  static Object field(Class<?> type, Object owner, String name) throws Exception {
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }

  static void write(Path file, Map<String, String> rows) throws Exception {
    StringBuilder text = new StringBuilder();
    rows.forEach((key, rest) -> text.append(key + "\t" + rest + "\n"));
    Files.writeString(file, text);
  }
}
