import java.io.BufferedReader;
import java.io.InputStreamReader;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RunningJob;
import org.apache.hadoop.streaming.StreamJob;

/** For each line of standard input, submits and kills a streaming job, and prints the nanoseconds of the submission. */
public class WarmSubmit {
  public static void main(String[] args) throws Exception {
    BufferedReader lines = new BufferedReader(new InputStreamReader(System.in));
    JobConf streaming = StreamJob.createJob(new String[] {"-input", args[0], "-output", args[1], "-mapper", "cat", "-reducer", "cat"});
    JobClient client = new JobClient(streaming);
    while (lines.readLine() != null) {
      long start = System.nanoTime();
      RunningJob job = client.submitJob(new JobConf(streaming));
      long took = System.nanoTime() - start;
      job.killJob();
      System.out.println("took " + took);
    }
  }
}
