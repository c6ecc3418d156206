relay: localhost
sender: nobody@example.com
