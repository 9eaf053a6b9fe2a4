# Prints `lines` made-up requests to a web server, the same on every machine.
function below(bound) {
    state = state * 16807 % 2147483647
    return state % bound
}

function words(count, separator,    text) {
    text = vocabulary[1 + below(kinds)]
    while (--count > 0)
        text = text separator vocabulary[1 + below(kinds)]
    return text
}

BEGIN {
    state = 1
    kinds = split("cart search news help account item review photo archive settings", vocabulary)
    for (line = 1; line <= lines; line++) {
        user = below(10 + int(lines / 20))
        path = words(1 + below(3), "/")
        status = below(10) ? 200 : 404
        bytes = below(40) * below(900)
        note = words(1 + below(1 + below(60)), " ")
        printf "{\"time\":%d,\"user\":\"u%d\",\"path\":\"/%s\",", line, user, path
        printf "\"status\":%d,\"bytes\":%d,\"note\":\"%s\"}\n", status, bytes, note
    }
}
