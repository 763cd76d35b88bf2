package io.tailrace.core.types;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.ByteString;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.Map;

public final class Values {
    private Values() {}

    public static ByteString hex(String digits) {
        return ByteString.wrap(HexFormat.of().parseHex(digits.replace("-", "")));
    }

    public static ByteString decimal(String text) {
        BigDecimal number = new BigDecimal(text);
        return new ByteSink()
                .putFixed(number.scale(), Integer.BYTES)
                .put(ByteString.wrap(number.unscaledValue().toByteArray()))
                .toByteString();
    }

    public static CqlType type(String cql) {
        return CqlTypeParser.parse(cql, Map.of());
    }
}
