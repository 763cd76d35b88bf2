package io.tailrace.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** The grants and ACLs of docs/guides/security.md, so that what is run is what the manual says. */
final class DocumentedRights {
    private static final Path PAGE = Path.of("../docs/guides/security.md");
    private static final Pattern ACL_ROW =
            Pattern.compile("(?m)^\\| (.+) \\| (Topic|Group|TransactionalId) \\| (.+) \\| (.+) \\|$");

    private DocumentedRights() {}

    /** Those of the page's one block in that language, with this password for every role. */
    static List<String> statements(String language, String password) throws IOException {
        Matcher block = Pattern.compile("(?s)```" + language + "\n(.*?)```").matcher(Files.readString(PAGE));
        assertThat(block.find()).isTrue();
        return Stream.of(block.group(1).replace("change-me", password).split(";", -1))
                .map(String::strip)
                .filter(statement -> !statement.isEmpty())
                .toList();
    }

    static List<AclBinding> acls() throws IOException {
        List<AclBinding> acls = new ArrayList<>();
        for (Matcher row = ACL_ROW.matcher(Files.readString(PAGE)); row.find(); ) {
            for (String name : items(row.group(3))) {
                ResourcePattern resource = new ResourcePattern(
                        ResourceType.valueOf(constant(row.group(2))),
                        name.replace("*", ""),
                        name.endsWith("*") ? PatternType.PREFIXED : PatternType.LITERAL);
                for (String principal : items(row.group(1))) {
                    items(row.group(4))
                            .forEach(operation -> acls.add(new AclBinding(
                                    resource,
                                    new AccessControlEntry(
                                            "User:" + principal,
                                            "*",
                                            AclOperation.valueOf(constant(operation)),
                                            AclPermissionType.ALLOW))));
                }
            }
        }
        return acls;
    }

    private static String constant(String camelCase) {
        return camelCase.replaceAll("(?<=.)(?=[A-Z])", "_").toUpperCase(Locale.ROOT);
    }

    private static List<String> items(String cell) {
        return List.of(cell.replace("`", "").split(", ", -1));
    }
}
