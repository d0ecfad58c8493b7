package example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class WordCountTest {
  @RegisterExtension final Bobbin cluster = new Bobbin();

  @Test
  void countsWords() throws Exception {
    Configuration conf = cluster.conf();
    try (FileSystem files = FileSystem.newInstance(conf)) {
      try (OutputStream words = files.create(new Path("/in/words"))) {
        words.write("to be\nor not to be\n".getBytes(UTF_8));
      }

      Job job = WordCount.job(conf, new Path("/in"), new Path("/out"));
      job.setJar(System.getProperty("job.jar"));
      boolean succeeded = job.waitForCompletion(true);
      assertTrue(succeeded, job.getStatus().getFailureInfo());

      try (InputStream counts = files.open(new Path("/out/part-r-00000"))) {
        assertEquals("be\t2\nnot\t1\nor\t1\nto\t2\n", new String(counts.readAllBytes(), UTF_8));
      }
    }
    JsonNode submissions = cluster.submissions();
    assertEquals(1, submissions.size());
    assertEquals("word count", submissions.get(0).get("name").asText());
    assertTrue(submissions.get(0).at("/master/resources").has("job.jar"));
  }
}
