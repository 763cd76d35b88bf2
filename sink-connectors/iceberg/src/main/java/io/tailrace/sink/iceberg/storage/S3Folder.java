package io.tailrace.sink.iceberg.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.iceberg.io.SupportsPrefixOperations;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** A prefix in S3, or in a store that has its conditional writes. */
final class S3Folder implements FolderStore {
    /** The second is for two such writes at one moment. */
    private static final Set<Integer> TAKEN = Set.of(412, 409);

    private final S3FileIO io = new S3FileIO();
    private final S3FileIOProperties encryption;

    S3Folder(Map<String, String> properties) {
        io.initialize(properties);
        encryption = new S3FileIOProperties(properties);
    }

    @Override
    public SupportsPrefixOperations io() {
        return io;
    }

    @Override
    public boolean create(String location, String text) {
        String[] bucketAndKey = location.replaceFirst("^\\w+://", "").split("/", 2);
        PutObjectRequest.Builder put = PutObjectRequest.builder()
                .bucket(bucketAndKey[0])
                .key(bucketAndKey[1])
                .ifNoneMatch("*");
        encrypt(put);
        try {
            io.client().putObject(put.build(), RequestBody.fromString(text));
            return true;
        } catch (S3Exception e) {
            // After a lost reply, the client's own first try may be what has taken the name.
            if (TAKEN.contains(e.statusCode()) && Objects.requireNonNullElse(e.numAttempts(), 1) == 1) {
                return false;
            }
            throw e;
        }
    }

    /** As the table's other files are. Iceberg does not share its code for this. */
    private void encrypt(PutObjectRequest.Builder put) {
        switch (encryption.sseType().toLowerCase(Locale.ROOT)) {
            case S3FileIOProperties.SSE_TYPE_S3 -> put.serverSideEncryption("AES256");
            case S3FileIOProperties.SSE_TYPE_KMS ->
                put.serverSideEncryption("aws:kms").ssekmsKeyId(encryption.sseKey());
            case S3FileIOProperties.DSSE_TYPE_KMS ->
                put.serverSideEncryption("aws:kms:dsse").ssekmsKeyId(encryption.sseKey());
            case S3FileIOProperties.SSE_TYPE_CUSTOM ->
                put.sseCustomerAlgorithm("AES256")
                        .sseCustomerKey(encryption.sseKey())
                        .sseCustomerKeyMD5(encryption.sseMd5());
            default -> {}
        }
    }

    @Override
    public void replace(String location, String text) {
        try (OutputStream out = io.newOutputFile(location).createOrOverwrite()) {
            out.write(text.getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
