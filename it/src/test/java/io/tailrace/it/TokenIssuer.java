package io.tailrace.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.tailrace.support.process.Ports;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * As much of an OpenID provider as a registry and one client need. Its tokens expire long before it says, so that a client
 * learns of that only from the registry.
 */
final class TokenIssuer implements AutoCloseable {
    static final String CLIENT = "tailrace";
    static final String SECRET = "hush-client";
    static final String SCOPE = "registry";

    private static final int LIFE_SECONDS = 20;

    final List<String> issued = new CopyOnWriteArrayList<>();

    private final HttpServer server = HttpServer.create(Ports.loopback(0), 0);
    private final KeyPair keys;

    TokenIssuer() throws IOException, GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        keys = generator.generateKeyPair();
        byte[] signedModulus = ((RSAPublicKey) keys.getPublic()).getModulus().toByteArray();
        String modulus = base64(Arrays.copyOfRange(signedModulus, 1, signedModulus.length));
        String addresses = "{'issuer': '@', 'jwks_uri': '@/keys', 'token_endpoint': '@/token'}".replace("@", url());
        String keySet = "{'keys': [{'kty': 'RSA', 'kid': '1', 'use': 'sig', 'e': 'AQAB', 'n': '" + modulus + "'}]}";
        server.createContext("/.well-known/openid-configuration", exchange -> answer(exchange, 200, addresses));
        server.createContext("/keys", exchange -> answer(exchange, 200, keySet));
        server.createContext("/token", this::issue);
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private void issue(HttpExchange exchange) throws IOException {
        String login = "Basic " + Base64.getEncoder().encodeToString((CLIENT + ":" + SECRET).getBytes(UTF_8));
        String form = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        if (!login.equals(exchange.getRequestHeaders().getFirst("Authorization"))
                || !form.equals("grant_type=client_credentials&scope=" + SCOPE)) {
            answer(exchange, 401, "{'error': 'invalid_client'}");
            return;
        }
        long now = Instant.now().getEpochSecond();
        String token = sign(
                "{'iss': '%s', 'sub': '%s', 'iat': %d, 'exp': %d}".formatted(url(), CLIENT, now, now + LIFE_SECONDS));
        issued.add(token);
        answer(exchange, 200, "{'access_token': '" + token + "', 'token_type': 'Bearer', 'expires_in': 3600}");
    }

    private String sign(String claims) throws IOException {
        String content = base64(json("{'alg': 'RS256', 'typ': 'JWT', 'kid': '1'}")) + "." + base64(json(claims));
        try {
            Signature signature = Signature.getInstance("SHA256withRSA");
            signature.initSign(keys.getPrivate());
            signature.update(content.getBytes(UTF_8));
            return content + "." + base64(signature.sign());
        } catch (GeneralSecurityException e) {
            throw new IOException(e);
        }
    }

    private static void answer(HttpExchange exchange, int status, String body) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", "application/json");
        exchange.sendResponseHeaders(status, 0);
        exchange.getResponseBody().write(json(body));
        exchange.close();
    }

    private static byte[] json(String withSingleQuotes) {
        return withSingleQuotes.replace('\'', '"').getBytes(UTF_8);
    }

    private static String base64(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
