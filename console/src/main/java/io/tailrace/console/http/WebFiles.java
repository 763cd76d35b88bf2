package io.tailrace.console.http;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The page's files, and those of its two libraries, from the class path. */
final class WebFiles {
    private static final Pattern OWN = Pattern.compile("/assets/([a-z/-]+\\.(js|css|svg))");
    private static final Pattern LIBRARY =
            Pattern.compile("/lib/(lit-html|uplot)/([A-Za-z/-]+(\\.[a-z]+)?\\.(js|css))");
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

    record Content(String type, ByteBuffer bytes) {}

    private WebFiles() {}

    /** Any other path is that of a view, which the page itself tells from the others. */
    static Content at(String path) {
        Matcher own = OWN.matcher(path);
        Matcher library = LIBRARY.matcher(path);
        if (own.matches()) {
            return read("/io/tailrace/console/web/" + own.group(1));
        }
        if (library.matches()) {
            String name = library.group(1);
            return read("/META-INF/resources/webjars/" + name + "/" + version(name) + "/" + library.group(2));
        }
        if (path.matches("/(assets|lib)/.*")) {
            throw missing();
        }
        return read("/io/tailrace/console/web/index.html");
    }

    private static String version(String library) {
        Properties facts = new Properties();
        try (InputStream in = open("/META-INF/maven/org.webjars.npm/" + library + "/pom.properties")) {
            facts.load(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return facts.getProperty("version", "");
    }

    private static Content read(String resource) {
        try (InputStream in = open(resource)) {
            String type = TYPES.get(resource.substring(resource.lastIndexOf('.') + 1));
            return new Content(type + "; charset=utf-8", ByteBuffer.wrap(in.readAllBytes()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static InputStream open(String resource) {
        InputStream in = WebFiles.class.getResourceAsStream(resource);
        if (in == null) {
            throw missing();
        }
        return in;
    }

    private static RefusedRequestException missing() {
        return new RefusedRequestException(404, "The console has no such file.");
    }
}
