package io.tailrace.core.types;

import static io.tailrace.core.types.Values.type;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.bytes.ByteSink;
import io.tailrace.core.bytes.VarInts;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class CqlTypeParserTest {
    @Test
    void onlyAnOutermostUnfrozenCollectionHasElements() {
        assertThat(type("map<text, frozen<list<int>>>").isMultiCell()).isTrue();
        assertThat(type("frozen<map<text, list<int>>>").toCql()).isEqualTo("frozen<map<text, frozen<list<int>>>>");
        assertThat(type("frozen<tuple<int, varchar>>"))
                .isEqualTo(new CqlType.Tuple(List.of(NativeType.INT, NativeType.TEXT)));
    }

    @Test
    void userTypesMayHaveAnyName() {
        Map<String, CqlTypeParser.Declaration> declared =
                Map.of("a\"<b>, c", new CqlTypeParser.Declaration(List.of("x"), List.of("set<int>")));
        CqlType type = CqlTypeParser.parse("\"a\"\"<b>, c\"", declared);
        assertThat(type)
                .isEqualTo(new CqlType.UserType(
                        "a\"<b>, c", List.of("x"), List.of(new CqlType.SetOf(NativeType.INT, true)), false));
        assertThat(CqlTypeParser.parse(type.toCql(), declared)).isEqualTo(type);
    }

    @Test
    void aVectorIsFixedOnlyIfItsElementsAre() {
        assertThat(type("vector<float, 3>").fixedLength()).isEqualTo(12);
        assertThat(type("vector<smallint, 3>").fixedLength()).isEqualTo(CqlType.VARIABLE_LENGTH);
    }

    @Test
    void whatIsNoTypeIsRefusedWithTheReason() {
        assertThatThrownBy(() -> type("map<int>")).hasMessageContaining("',' is missing");
        assertThatThrownBy(() -> type("address")).hasMessageContaining("there is no type address");
        assertThatThrownBy(() -> type("int int")).hasMessageContaining("after its end");
        assertThatThrownBy(() -> type("list<".repeat(40) + "int" + ">".repeat(40)))
                .hasMessageContaining("more than 32 deep");
    }

    @Property(seed = "1")
    void variableLengthIntegersReadBack(@ForAll long value) {
        ByteSink out = new ByteSink();
        VarInts.writeSigned(out, value);
        VarInts.writeUnsigned(out, value);
        ByteBuffer in = out.toByteString().buffer();
        assertThat(List.of(VarInts.readSigned(in), VarInts.readUnsigned(in))).containsOnly(value);
        assertThat(in.hasRemaining()).isFalse();
    }
}
