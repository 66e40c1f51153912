import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Tasks on four threads, with enough work for the compilers and the garbage collector to run. */
public class Pool {
    static int count(int number) {
        TreeMap<String, Integer> words = new TreeMap<>();
        for (int i = 0; i < 2000; i++)
            words.merge(Integer.toString(i * number % 1009), 1, Integer::sum);
        return words.size();
    }

    public static void main(String[] arguments) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(4);
        List<Future<Integer>> results = new ArrayList<>();
        for (int i = 0; i < 10 * Integer.parseInt(arguments[0]); i++) {
            int number = i;
            results.add(pool.submit(() -> count(number)));
        }
        long sum = 0;
        for (Future<Integer> result : results)
            sum += result.get();
        pool.shutdown();
        System.out.println(sum);
    }
}
