package io.tailrace.console.http;

import static java.util.Objects.requireNonNullElse;

import org.eclipse.jetty.http.HttpFields;

/**
 * Decides whether a request is served. The token is a header and no cookie, which a browser would also send to every other port of
 * the same host, and along with requests that other sites make.
 */
record RequestGuard(ConsoleAddress address, LoginToken token) {
    /** @throws RefusedRequestException if it is not */
    void check(String method, HttpFields headers, boolean isForApi) {
        // A site that points its own name at loopback counts as the same origin, and only this header tells.
        String host = headers.get("Host");
        if (host == null || !address.isNamedBy(host)) {
            throw new RefusedRequestException(
                    403, "The console does not answer to that host name. If it should, add the name with --advertise.");
        }
        String origin = headers.get("Origin");
        String site = requireNonNullElse(headers.get("Sec-Fetch-Site"), "none");
        boolean isForeign = !site.matches("none|same-origin")
                || (origin != null && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(host));
        // A link from an alert or a wiki opens the page, which holds no data and changes nothing by loading.
        boolean isLink = !isForApi && method.equals("GET") && "document".equals(headers.get("Sec-Fetch-Dest"));
        if (isForeign && !isLink) {
            throw new RefusedRequestException(403, "The console refuses requests from other sites.");
        }
        if (isForApi && !token.isIn(headers.get("Authorization"))) {
            throw new RefusedRequestException(401, "Log in with the console's token, as Authorization: Bearer TOKEN.");
        }
    }
}
