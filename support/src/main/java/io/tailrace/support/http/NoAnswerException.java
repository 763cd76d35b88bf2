package io.tailrace.support.http;

import io.tailrace.support.secrets.CertificateFault;
import java.io.IOException;
import java.net.ConnectException;
import java.net.http.HttpTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import javax.net.ssl.SSLException;

/** An HTTP call ended without a whole answer. The message says why, in a few words. */
public final class NoAnswerException extends IOException {
    private static final long serialVersionUID = 1L;

    NoAnswerException(Throwable failure) {
        super(CertificateFault.of(failure).orElseGet(() -> reason(failure)), failure);
    }

    /** One line for the user, with the settings to check. */
    public String explain(String server, String url, String urlSetting, String tlsPrefix) {
        String checkTls = "Check " + urlSetting + " and " + tlsPrefix + "ssl.*.";
        if (CertificateFault.of(this).isPresent()) {
            return Character.toUpperCase(server.charAt(0)) + server.substring(1) + " at " + url + " is not trusted: "
                    + getMessage() + ". " + checkTls;
        }
        return "Cannot reach " + server + " at " + url + " (" + getMessage() + "). "
                + (getCause() instanceof SSLException ? checkTls : "Start it, or correct " + urlSetting + ".");
    }

    private static String reason(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof UnresolvedAddressException) {
                return "unknown host";
            }
        }
        if (failure instanceof HttpTimeoutException) {
            return "no answer in time";
        }
        if (failure instanceof InterruptedException) {
            return "interrupted";
        }
        return failure instanceof ConnectException
                ? "connection refused"
                : String.valueOf(failure.getMessage()).replaceAll("\\s+", " ");
    }
}
