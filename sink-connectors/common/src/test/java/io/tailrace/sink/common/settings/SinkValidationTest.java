package io.tailrace.sink.common.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SinkValidationTest {
    private static final String UNWRAP = "transforms.u.type=io.tailrace.smt.Unwrap ";
    private static final String FIELD = "transforms.f.type=org.apache.kafka.connect.transforms.";

    private static Map<String, String> settings(String pairs) {
        Map<String, String> settings = new HashMap<>(Map.of("consumer.override.isolation.level", "read_committed"));
        for (String pair : pairs.strip().split(" +", -1)) {
            settings.put(pair.substring(0, pair.indexOf('=')), pair.substring(pair.indexOf('=') + 1));
        }
        return settings;
    }

    private static List<String> problems(String pairs) {
        return new SinkValidation(SinkSettings.shared(), settings(pairs))
                .result().configValues().stream()
                        .flatMap(value -> value.errorMessages().stream())
                        .toList();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "column.exclude.list=shop.users.email; on the agents",
                "column.mask.with.12.chars=shop.users.email; Select",
                "exclude_columns=email; Select",
                "table.include.list=shop.users; topics.regex",
                "skipped.operations=d; no setting skipped.operations",
                "delete.enabled=false; follows deletes",
                "consumer.max.poll.records=5; consumer.override.max.poll.records",
                "errors.deadletterqueue.topic.name=rejected; errors.tolerance",
                "transforms=f " + FIELD + "ReplaceField$Value transforms.f.exclude=email; only the event's envelope",
                "transforms=f,u " + UNWRAP + FIELD
                        + "MaskField$Value transforms.f.fields=email; only the event's envelope",
                "transforms=u,f transforms.u.predicate=some " + UNWRAP + FIELD
                        + "MaskField$Value; for the same records",
                "transforms=u " + UNWRAP + FIELD + "ReplaceField$Value; no transform that runs",
                "transforms=u,f " + UNWRAP + FIELD
                        + "ReplaceField$Value transforms.f.excludes=email; Did you mean exclude?",
                "transforms=u,f " + UNWRAP + FIELD
                        + "ReplaceField$Value transforms.f.blacklist=email; exclude or include",
                "transforms=u,f " + UNWRAP + FIELD + "ReplaceField$Value transforms.f.exclude=users.email; no table",
                "transforms=u,f " + UNWRAP + FIELD + "ReplaceField$Value transforms.f.renames=a:b; would do nothing",
                "transforms=u,f " + UNWRAP + FIELD + "Cast$Value; would not show",
                "transforms=f " + FIELD + "MaskField$Key; changes the key"
            })
    void aSettingThatWouldNotDoWhatItSaysIsRefused(String pairs, String advice) {
        assertThat(problems(pairs)).singleElement().asString().contains(advice);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "some.platform.setting=x errors.log.include.messages=true consumer.override.exclude.internal.topics=true",
                "transforms=u,f " + UNWRAP + FIELD + "ReplaceField$Value transforms.f.exclude=email,Inv_u002e",
                "transforms=u,f " + UNWRAP + FIELD
                        + "MaskField$Value transforms.f.fields=email transforms.f.predicate=some",
                "transforms=f " + FIELD + "RegexRouter"
            })
    void whatWorksIsAccepted(String pairs) {
        assertThat(problems(pairs)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "name=plain; true",
                "truncate.enabled=false; false",
                "transforms=u,f " + UNWRAP + FIELD + "ReplaceField$Value; true",
                "transforms=u " + UNWRAP + "transforms.u.delete.tombstone.handling.mode=rewrite; true",
                "transforms=u " + UNWRAP + "transforms.u.delete.tombstone.handling.mode=drop; false",
                "transforms=u " + UNWRAP + "transforms.u.drop.tombstones=true; false",
                "transforms=u " + UNWRAP + "transforms.u.skipped.causes=ttl; false",
                "transforms=f " + FIELD + "Filter transforms.f.predicate=p predicates.p.type=x.TopicNameMatches; true",
                "transforms=f " + FIELD
                        + "Filter transforms.f.predicate=p predicates.p.type=x.RecordIsTombstone; false",
                "transforms=f " + FIELD + "ExtractField$Value transforms.f.field=after; true",
                "transforms=f transforms.f.type=com.example.Unknown; false"
            })
    void onlyATargetThatGetsEveryDeleteIsSwept(String pairs, boolean isSwept) {
        assertThat(new SinkSettings(SinkSettings.shared(), settings(pairs)).passesDeletes())
                .isEqualTo(isSwept);
    }
}
