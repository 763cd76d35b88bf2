package io.tailrace.sink.iceberg.files;

/** A file's number, which is at least 1, and a position in it, as one positive number. */
public final class RowPlace {
    private RowPlace() {}

    public static long of(int file, int position) {
        return (long) file << Integer.SIZE | position;
    }

    public static int file(long place) {
        return (int) (place >>> Integer.SIZE);
    }

    public static int position(long place) {
        return (int) place;
    }
}
