// MiniHdfs FOLDER: runs HDFS on loopback until standard input ends. Prints the HTTP ports of its
// standby name node and its active one.

import java.io.File;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;

public class MiniHdfs {
  public static void main(String[] args) throws Exception {
    Configuration conf = new HdfsConfiguration();
    // So that small inputs have several blocks, and small folders several pages.
    conf.setInt("dfs.blocksize", 1 << 20);
    conf.setInt("dfs.ls.limit", 7);
    // Closing a file waits for the data node's report.
    conf.setInt("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", 10);
    conf.setInt("dfs.client.block.write.locateFollowingBlock.retries", 12);
    MiniDFSCluster cluster =
        new MiniDFSCluster.Builder(conf, new File(args[0]))
            .nnTopology(MiniDFSNNTopology.simpleHATopology())
            .build();
    cluster.transitionToActive(1);
    System.out.printf(
        "%d %d%n",
        cluster.getNameNode(0).getHttpAddress().getPort(),
        cluster.getNameNode(1).getHttpAddress().getPort());
    System.in.readAllBytes();
    Runtime.getRuntime().halt(0);
  }
}
