import java.io.File;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;

/** For each line of standard input, replaces the mini-cluster and prints the nanoseconds until HDFS and YARN answered. */
public class MiniClusters {
  public static void main(String[] args) throws Exception {
    MiniDFSCluster hdfs = null;
    MiniYARNCluster yarn = null;
    for (int n = 0; System.in.read() >= 0; n++) {
      if (n > 0) {
        yarn.stop();
        hdfs.shutdown();
      }
      long start = System.nanoTime();
      YarnConfiguration conf = new YarnConfiguration();
      conf.set("yarn.resourcemanager.hostname", "127.0.0.1");
      conf.set("yarn.nodemanager.hostname", "127.0.0.1");
      conf.set("yarn.nodemanager.disk-health-checker.enable", "false");
      hdfs = new MiniDFSCluster.Builder(conf, new File("hdfs" + n).getAbsoluteFile()).numDataNodes(1).build();
      yarn = new MiniYARNCluster("yarn" + n, 1, 1, 1);
      yarn.init(conf);
      yarn.start();
      boolean answered = hdfs.getFileSystem().getFileStatus(new Path("/")).isDirectory();
      try (YarnClient client = YarnClient.createYarnClient()) {
        client.init(yarn.getConfig());
        client.start();
        while (client.getYarnClusterMetrics().getNumNodeManagers() < 1) Thread.sleep(5);
      }
      if (answered) System.out.println("took " + (System.nanoTime() - start));
    }
    Runtime.getRuntime().halt(0);
  }
}
