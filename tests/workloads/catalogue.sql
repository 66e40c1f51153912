-- Migrates a library's catalogue: schema changes, foreign keys, JSON, text and set operations.
-- It tests how long an order lasts. Never tune the search for an order on it.
pragma foreign_keys = on;
create table authors(id integer primary key autoincrement, name text collate nocase unique);
create table books(id integer primary key, author integer references authors on delete cascade,
                   details text, title text generated always as (details ->> '$.title') stored);
create table loans(book integer references books on delete set null, reader blob, fine real);
insert into authors(name) values ('Ada Marsh'), ('Bo Lind'), ('Cy Okafor'), ('Di Ferro'),
    ('Ed Novak'), ('Flo Tanaka');
insert or ignore into authors(name) select upper(name) from authors;
insert into books(author, details)
    select a.id, json_object('title', trim(' The ' || b.name || ' Papers ' || a.id), 'pages',
                             a.id * 41 + b.id, 'tags', json_array(lower(a.name), hex(b.id)))
    from authors a cross join authors b;
insert into loans select id, cast(title as blob), id / 7.0 from books where id % 3 <> 0;
alter table books add column shelf text default 'stack';
alter table loans rename column fine to fee;
create index long_books on books(details ->> '$.pages') where shelf = 'stack';
create index by_author on books(author, title desc);
analyze;
select title from books where title like '%o%papers _' order by length(title), title limit 8 offset 2;
select tag.value, count(*) from books, json_each(books.details, '$.tags') tag group by 1 order by 2, 1;
select id from books except select book from loans intersect select id from books where author > 2;
select name from authors a where not exists
    (select 1 from books b join loans on book = b.id where b.author = a.id and fee > 4.5);
update books set details = json_set(details, '$.edition', 2), shelf = 'new'
    where instr(title, 'Lind') or author = 4 returning id, quote(shelf);
delete from authors where name = 'cy okafor';
select typeof(book), total(fee), min(length(reader)) from loans group by 1;
drop index long_books;
pragma integrity_check;
drop table loans;
