#include <iostream>
#include <map>
#include <string>

int main()
{
    std::map<std::string, int> counts;
    for (std::string word; std::cin >> word;)
        counts[word]++;
    for (const auto &entry : counts)
        std::cout << entry.first << ' ' << entry.second << '\n';
}
