import java.io.File;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;

/** For each NAME.xml in a folder, has Hadoop's own JobSubmitter write that job's split files into NAME beside it. */
public class StockSplits {
  public static void main(String[] args) throws Exception {
    Class<?> submitter = Class.forName("org.apache.hadoop.mapreduce.JobSubmitter");
    Constructor<?> constructor = submitter.getDeclaredConstructor(FileSystem.class, ClientProtocol.class);
    Method writeSplits = submitter.getDeclaredMethod("writeSplits", JobContext.class, Path.class);
    constructor.setAccessible(true);
    writeSplits.setAccessible(true);
    for (File xml : new File(args[0]).listFiles()) {
      Job job = Job.getInstance(new JobConf(xml.getPath()));
      Path folder = new Path("file:" + xml.getPath().replaceAll("\\.xml$", ""));
      writeSplits.invoke(constructor.newInstance(null, null), job, folder);
    }
  }
}
