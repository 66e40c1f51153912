// Input for the benchmarks of C++ compilers: an index of words, on the standard templates.
#include <map>
#include <vector>

struct Posting {
    int document;
    std::vector<int> positions;
};

class Index {
  public:
    void add(int document, const char *text)
    {
        std::map<std::vector<char>, Posting> found;
        std::vector<char> word;
        for (int position = 0; text[position]; position++) {
            if (text[position] != ' ') {
                word.push_back(text[position]);
                continue;
            }
            found[word].positions.push_back(position);
            word.clear();
        }
        for (auto &[key, posting] : found)
            postings[key].push_back(Posting{document, posting.positions});
    }

    int count(const std::vector<char> &word)
    {
        return static_cast<int>(postings[word].size());
    }

  private:
    std::map<std::vector<char>, std::vector<Posting>> postings;
};

int main(int argc, char **argv)
{
    Index index;
    for (int i = 1; i < argc; i++)
        index.add(i, argv[i]);
    return index.count({'a'});
}
