-- Keeps books with views, triggers, window functions and dates, which statements.c has none of.
create table accounts(name text primary key, balance integer not null default 0) without rowid;
create table entries(id integer primary key, account text references accounts, day text,
                     amount integer check (amount <> 0));
create index entries_by_day on entries(day, account);
create trigger post after insert on entries begin
    insert into accounts values (new.account, new.amount)
        on conflict (name) do update set balance = balance + excluded.balance;
end;
create view monthly as select account, strftime('%Y-%m', day) as month, sum(amount) as total
    from entries group by 1, 2;
begin;
with recursive n(i) as (select 1 union all select i + 1 from n where i < 40)
    insert into entries(account, day, amount)
    select printf('account %d', i % 7), date('2024-01-01', '+' || (i * 5) || ' days'), i * 37 % 101 - 200
    from n;
commit;
select month, account, rank() over (partition by month order by total) from monthly limit 10;
select name, case when balance < -900 then 'deep' else 'fine' end from accounts
    union select 'none', coalesce(max(day), '') from entries where amount > 0;
select a.name, count(distinct e.day) from accounts a left join entries e
    on e.account = a.name and e.day between '2024-02-01' and '2024-04-01' group by 1 having 1;
savepoint undo;
update entries set amount = -amount where account in (select name from accounts limit 2);
delete from entries where day glob '*-03-*';
rollback to undo;
release undo;
select replace(group_concat(substr(day, 6), ' '), '-', '/'), round(avg(amount), 2) from entries;
