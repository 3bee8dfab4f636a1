CREATE SCHEMA sales;
CREATE TABLE sales.customers (id integer PRIMARY KEY, region text, email text);
INSERT INTO sales.customers VALUES (1, 'EU', 'one@example.org'), (2, 'US', 'two@example.org'), (3, 'EU', 'three@example.org');

CREATE ROLE readers;
CREATE ROLE support;
CREATE USER analyst IN ROLE readers PASSWORD :'password';
CREATE USER agent IN ROLE readers, support PASSWORD :'password';
