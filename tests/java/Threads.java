/** Several threads call one kernel while the collector runs, one of them on a small stack. */
class Threads extends Hazards {
  static void relax(double[][] grid) {
    for (int i = 0; i < grid.length; i++) { // native, cramped
      for (int j = 1; j < 3000; j++) grid[i][j] = (grid[i][j] + grid[i][j - 1]) / 3;
    }
  }

  static void run() throws InterruptedException {
    double[][][] grids = {table(40, 3000), table(40, 3000), table(40, 3000)};
    Thread[] threads = new Thread[grids.length];
    for (int at = 0; at < threads.length; at++) {
      double[][] grid = grids[at];
      Runnable job = () -> java.util.stream.IntStream.range(0, 30).forEach(round -> relax(grid));
      threads[at] = new Thread(null, job, "worker", at == 0 ? 200000 : 2000000);
      threads[at].start();
      System.gc();
      if (at == 0) threads[at].join();
    }
    for (Thread thread : threads) thread.join();
    show((Object) grids);
  }
}
