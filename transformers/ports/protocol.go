package ports

import (
	"slices"
	"strings"

	"github.com/chartmend/chartmend/internal/kube"
)

// otherProtocols are services that do not speak HTTP, by their usual port.
var otherProtocols = map[int]string{
	21: "ftp", 22: "ssh", 25: "smtp", 53: "dns", 110: "pop3", 143: "imap", 389: "ldap", 465: "smtps", 514: "syslog",
	587: "submission", 636: "ldaps", 993: "imaps", 1433: "mssql", 1883: "mqtt", 2049: "nfs", 2181: "zookeeper",
	3306: "mysql", 3310: "clamav", 4222: "nats", 5044: "beats", 5432: "postgresql", 5671: "amqps", 5672: "amqp",
	6379: "redis", 8883: "mqtts", 9042: "cql", 9092: "kafka", 11211: "memcached", 24224: "fluentd", 27017: "mongodb",
}

// otherProtocol returns what a Service port is known to speak instead of HTTP, or "".
// Its appProtocol and its name outrank its number.
func otherProtocol(port kube.ServicePort) string {
	for _, label := range []string{port.Get("appProtocol").Str(), port.Name()} {
		words := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return r == '-' || r == '/' })
		if slices.ContainsFunc(words, isOverHTTP) {
			return ""
		}
		for _, protocol := range otherProtocols {
			if len(words) > 0 && words[len(words)-1] == protocol {
				return protocol
			}
		}
	}
	if protocol, ok := otherProtocols[port.Target().Number()]; ok {
		return protocol
	}
	return otherProtocols[port.Number()]
}

func isOverHTTP(word string) bool {
	return strings.HasPrefix(word, "http") || slices.Contains([]string{"h2c", "grpc", "ws", "wss", "web", "ui", "api"}, word)
}
